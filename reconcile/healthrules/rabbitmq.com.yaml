# RabbitMQ, from rabbitmq/cluster-operator v2.22.3.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# NoWarnings and quorumStatus only give advice.
- metadata: {name: rabbitmqcluster.rabbitmq.com}
  spec:
    kind: RabbitmqCluster.rabbitmq.com
    rules:
    - when: object.metadata.labels["rabbitmq.com/pauseReconciliation"] == "true"
      state: Suspended
      reason: PausedByLabel
      message: it has the label rabbitmq.com/pauseReconciliation
    - when: object.status.conditions.exists(c, c.type == "ReconcileSuccess" && c.status == "False")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "ReconcileSuccess")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "ReconcileSuccess")[0].message }
    - when: |-
        object.status.conditions.exists(c,
          c.type == "AllReplicasReady" && c.status == "False" && c.reason == "ScaledToZero")
      state: Suspended
      reason: ScaledToZero
    - when: object.status.observedGeneration < object.metadata.generation
      state: Pending
      reason: GenerationNotObserved
      message: its controller has not yet seen the latest spec
    - when: |-
        object.status.conditions.exists(c, c.type == "AllReplicasReady" && c.status == "True") &&
        object.status.conditions.exists(c, c.type == "ClusterAvailable" && c.status == "True") &&
        object.status.conditions.exists(c, c.type == "ReconcileSuccess" && c.status == "True")
      state: Ready
      reason: AllPodsAreReady
    - when: object.status.conditions.exists(c, c.type == "AllReplicasReady" && c.status == "False")
      state: Pending
      reason: ${= object.status.conditions.filter(c, c.type == "AllReplicasReady")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "AllReplicasReady")[0].message }
