# Istio, from istio/api 1.30.0. Istio writes a status only to report analysis and waypoints.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: authorizationpolicy.security.istio.io}
  spec:
    kind: AuthorizationPolicy.security.istio.io
    rules: &authorizationpolicy
    - when: object.status.validationMessages.exists(m, m.level == "ERROR")
      state: Degraded
      reason: ${= object.status.validationMessages.filter(m, m.level == "ERROR")[0].type.name }
      message: Istio's analysis reports ${= object.status.validationMessages.filter(m, m.level == "ERROR")[0].type.code }
    - when: '!has(object.status) || !has(object.status.conditions)'
      state: Ready
      reason: NoStatusExpected
- metadata: {name: peerauthentication.security.istio.io}
  spec: {kind: PeerAuthentication.security.istio.io, rules: *authorizationpolicy}
- metadata: {name: requestauthentication.security.istio.io}
  spec: {kind: RequestAuthentication.security.istio.io, rules: *authorizationpolicy}
