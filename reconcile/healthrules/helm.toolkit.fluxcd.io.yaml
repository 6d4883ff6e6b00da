# Flux, from fluxcd/helm-controller v1.6.3.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: helmrelease.helm.toolkit.fluxcd.io}
  spec:
    kind: HelmRelease.helm.toolkit.fluxcd.io
    rules:
    - when: object.spec.suspend == true
      state: Suspended
      reason: PausedBySpec
      message: spec.suspend is true
    - when: |-
        object.spec.test.ignoreFailures &&
        object.status.observedGeneration >= object.metadata.generation &&
        object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
        !object.status.conditions.exists(c, c.type in ["Reconciling", "Stalled"] && c.status == "True")
      state: Ready
      reason: ${= object.status.conditions.filter(c, c.type == "Ready")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Ready")[0].message }
