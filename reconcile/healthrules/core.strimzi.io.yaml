# Strimzi, from strimzi/strimzi-kafka-operator 1.2.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: strimzipodset.core.strimzi.io}
  spec:
    kind: StrimziPodSet.core.strimzi.io
    rules:
    - when: |-
        object.status.observedGeneration >= object.metadata.generation &&
        object.status.readyPods == object.status.pods &&
        object.status.currentPods == object.status.pods &&
        size(object.status.?conditions.orValue([])) == 0
      state: Ready
      reason: PodsReady
