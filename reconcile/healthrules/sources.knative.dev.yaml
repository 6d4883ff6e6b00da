# Knative Eventing, from knative/eventing at 8cf4c4b67.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: pingsource.sources.knative.dev}
  spec:
    kind: PingSource.sources.knative.dev
    rules: &pingsource
    # Ready sums up the other conditions, some of which are true for reasons such as DeadLetterSinkNotConfigured.
    - when: object.status.observedGeneration < object.metadata.generation
      state: Pending
      reason: GenerationNotObserved
      message: its controller has not yet seen the latest spec
    - when: object.status.conditions.exists(c, c.type == "Ready" && c.status == "True")
      state: Ready
      reason: Ready
- metadata: {name: apiserversource.sources.knative.dev}
  spec: {kind: ApiServerSource.sources.knative.dev, rules: *pingsource}
- metadata: {name: containersource.sources.knative.dev}
  spec: {kind: ContainerSource.sources.knative.dev, rules: *pingsource}
- metadata: {name: sinkbinding.sources.knative.dev}
  spec: {kind: SinkBinding.sources.knative.dev, rules: *pingsource}
