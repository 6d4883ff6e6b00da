# Flux, from fluxcd/source-controller v1.9.1.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: helmrepository.source.toolkit.fluxcd.io}
  spec:
    kind: HelmRepository.source.toolkit.fluxcd.io
    rules:
    - when: object.spec.suspend == true
      state: Suspended
      reason: PausedBySpec
      message: spec.suspend is true
    # Since Flux 2.2 no controller reads an OCI repository until a chart is wanted from it.
    - when: object.spec.type == "oci" && (!has(object.status) || !has(object.status.conditions))
      state: Ready
      reason: NoStatusExpected
