# Istio, from istio/api 1.30.0. Istio writes a status only to report analysis, health checks and waypoints.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: virtualservice.networking.istio.io}
  spec:
    kind: VirtualService.networking.istio.io
    rules: &virtualservice
    - when: object.status.validationMessages.exists(m, m.level == "ERROR")
      state: Degraded
      reason: ${= object.status.validationMessages.filter(m, m.level == "ERROR")[0].type.name }
      message: Istio's analysis reports ${= object.status.validationMessages.filter(m, m.level == "ERROR")[0].type.code }
    - when: '!has(object.status) || !has(object.status.conditions)'
      state: Ready
      reason: NoStatusExpected
- metadata: {name: destinationrule.networking.istio.io}
  spec: {kind: DestinationRule.networking.istio.io, rules: *virtualservice}
- metadata: {name: gateway.networking.istio.io}
  spec: {kind: Gateway.networking.istio.io, rules: *virtualservice}
- metadata: {name: serviceentry.networking.istio.io}
  spec: {kind: ServiceEntry.networking.istio.io, rules: *virtualservice}
- metadata: {name: sidecar.networking.istio.io}
  spec: {kind: Sidecar.networking.istio.io, rules: *virtualservice}
- metadata: {name: envoyfilter.networking.istio.io}
  spec: {kind: EnvoyFilter.networking.istio.io, rules: *virtualservice}
- metadata: {name: proxyconfig.networking.istio.io}
  spec: {kind: ProxyConfig.networking.istio.io, rules: *virtualservice}
- metadata: {name: workloadentry.networking.istio.io}
  spec: {kind: WorkloadEntry.networking.istio.io, rules: *virtualservice}
- metadata: {name: workloadgroup.networking.istio.io}
  spec: {kind: WorkloadGroup.networking.istio.io, rules: *virtualservice}
