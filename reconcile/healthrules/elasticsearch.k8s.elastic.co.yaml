# Elastic Cloud on Kubernetes, from elastic/cloud-on-k8s v3.5.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: elasticsearch.elasticsearch.k8s.elastic.co}
  spec:
    kind: Elasticsearch.elasticsearch.k8s.elastic.co
    rules:
    - when: object.metadata.annotations["eck.k8s.elastic.co/managed"] == "false"
      state: Suspended
      reason: Unmanaged
      message: it has the annotation eck.k8s.elastic.co/managed
    - when: |-
        object.status.observedGeneration >= object.metadata.generation &&
        object.status.phase == "Ready" &&
        object.status.health == "yellow"
      state: Degraded
      reason: Yellow
      message: some replicas of its shards are not assigned
