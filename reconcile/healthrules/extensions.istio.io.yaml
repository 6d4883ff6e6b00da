# Istio, from istio/api 1.30.0. Istio writes a status only to report analysis.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: wasmplugin.extensions.istio.io}
  spec:
    kind: WasmPlugin.extensions.istio.io
    rules: &wasmplugin
    - when: object.status.validationMessages.exists(m, m.level == "ERROR")
      state: Degraded
      reason: ${= object.status.validationMessages.filter(m, m.level == "ERROR")[0].type.name }
      message: Istio's analysis reports ${= object.status.validationMessages.filter(m, m.level == "ERROR")[0].type.code }
    - when: '!has(object.status) || !has(object.status.conditions)'
      state: Ready
      reason: NoStatusExpected
- metadata: {name: trafficextension.extensions.istio.io}
  spec: {kind: TrafficExtension.extensions.istio.io, rules: *wasmplugin}
