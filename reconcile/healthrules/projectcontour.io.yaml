# Contour, from projectcontour/contour v1.33.6.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: tlscertificatedelegation.projectcontour.io}
  spec:
    kind: TLSCertificateDelegation.projectcontour.io
    rules:
    - when: '!has(object.status) || !has(object.status.conditions)'
      state: Ready
      reason: NoStatusExpected
