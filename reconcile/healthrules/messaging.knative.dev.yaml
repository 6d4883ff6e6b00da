# Knative Eventing, from knative/eventing at 8cf4c4b67.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: channel.messaging.knative.dev}
  spec:
    kind: Channel.messaging.knative.dev
    rules: &channel
    # Ready sums up the other conditions, some of which are true for reasons such as DeadLetterSinkNotConfigured.
    - when: object.status.observedGeneration < object.metadata.generation
      state: Pending
      reason: GenerationNotObserved
      message: its controller has not yet seen the latest spec
    - when: object.status.conditions.exists(c, c.type == "Ready" && c.status == "True")
      state: Ready
      reason: Ready
- metadata: {name: inmemorychannel.messaging.knative.dev}
  spec: {kind: InMemoryChannel.messaging.knative.dev, rules: *channel}
- metadata: {name: subscription.messaging.knative.dev}
  spec: {kind: Subscription.messaging.knative.dev, rules: *channel}
