# Crossplane, from crossplane/crossplane v2.3.4.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: compositeresourcedefinition.apiextensions.crossplane.io}
  spec:
    kind: CompositeResourceDefinition.apiextensions.crossplane.io
    rules:
    - when: |-
        has(object.spec.claimNames) &&
        object.status.conditions.exists(c, c.type == "Established" && c.status == "True") &&
        !object.status.conditions.exists(c, c.type == "Offered" && c.status == "True")
      state: Pending
      reason: NotOffered
      message: its claim is not served yet

- metadata: {name: composition.apiextensions.crossplane.io}
  spec:
    kind: Composition.apiextensions.crossplane.io
    rules: &composition
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: environmentconfig.apiextensions.crossplane.io}
  spec: {kind: EnvironmentConfig.apiextensions.crossplane.io, rules: *composition}

- metadata: {name: compositionrevision.apiextensions.crossplane.io}
  spec:
    kind: CompositionRevision.apiextensions.crossplane.io
    rules:
    - when: '!has(object.status) || !has(object.status.conditions)'
      state: Ready
      reason: NoStatusExpected
