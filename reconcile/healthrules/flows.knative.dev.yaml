# Knative Eventing, from knative/eventing at 8cf4c4b67.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: sequence.flows.knative.dev}
  spec:
    kind: Sequence.flows.knative.dev
    rules: &sequence
    # Ready sums up the other conditions, some of which are true for reasons such as DeadLetterSinkNotConfigured.
    - when: object.status.observedGeneration < object.metadata.generation
      state: Pending
      reason: GenerationNotObserved
      message: its controller has not yet seen the latest spec
    - when: object.status.conditions.exists(c, c.type == "Ready" && c.status == "True")
      state: Ready
      reason: Ready
- metadata: {name: parallel.flows.knative.dev}
  spec: {kind: Parallel.flows.knative.dev, rules: *sequence}
