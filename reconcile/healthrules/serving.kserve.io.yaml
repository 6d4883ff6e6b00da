# KServe, from kserve/kserve v0.20.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# Ready stays true while the old model serves.
- metadata: {name: inferenceservice.serving.kserve.io}
  spec:
    kind: InferenceService.serving.kserve.io
    rules:
    - when: |-
        object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
        object.status.modelStatus.transitionStatus == "InProgress"
      state: Pending
      reason: ModelLoading

- metadata: {name: servingruntime.serving.kserve.io}
  spec:
    kind: ServingRuntime.serving.kserve.io
    rules: &servingruntime
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: clusterservingruntime.serving.kserve.io}
  spec: {kind: ClusterServingRuntime.serving.kserve.io, rules: *servingruntime}
