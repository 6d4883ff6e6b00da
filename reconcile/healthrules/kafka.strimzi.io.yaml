# Strimzi, from strimzi/strimzi-kafka-operator 1.2.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: kafkatopic.kafka.strimzi.io}
  spec:
    kind: KafkaTopic.kafka.strimzi.io
    rules:
    - when: object.status.conditions.exists(c, c.type == "Unmanaged" && c.status == "True")
      state: Suspended
      reason: Unmanaged
      message: it has the annotation strimzi.io/managed
    - when: |-
        object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") && has(object.status.replicasChange)
      state: Pending
      reason: ReplicasChanging
      message: ${= object.status.replicasChange.message }

# Its Kafka reports on its Pods.
- metadata: {name: kafkanodepool.kafka.strimzi.io}
  spec:
    kind: KafkaNodePool.kafka.strimzi.io
    rules:
    - when: |-
        object.status.observedGeneration >= object.metadata.generation && object.status.replicas == object.spec.replicas
      state: Ready
      reason: NodesAssigned

# The type of its condition is its state.
- metadata: {name: kafkarebalance.kafka.strimzi.io}
  spec:
    kind: KafkaRebalance.kafka.strimzi.io
    rules:
    - when: object.metadata.annotations["strimzi.io/rebalance-template"] == "true"
      state: Ready
      reason: NoStatusExpected
    - when: object.status.observedGeneration < object.metadata.generation
      state: Pending
      reason: GenerationNotObserved
      message: its controller has not yet seen the latest spec
    - when: object.status.conditions.exists(c, c.type == "Ready" && c.status == "True")
      state: Succeeded
      reason: Rebalanced
    - when: object.status.conditions.exists(c, c.type == "Rebalancing" && c.status == "True")
      state: Running
      reason: Rebalancing
    - when: |-
        object.status.conditions.exists(c, c.type == "ProposalReady" && c.status == "True") &&
        object.metadata.annotations["strimzi.io/rebalance-auto-approval"] == "true"
      state: Pending
      reason: ProposalReady
    - when: object.status.conditions.exists(c, c.type == "ProposalReady" && c.status == "True")
      state: Suspended
      reason: ProposalReady
      message: its proposal waits for approval
