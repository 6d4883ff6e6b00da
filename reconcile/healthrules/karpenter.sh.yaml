# Karpenter, from kubernetes-sigs/karpenter v1.14.1.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: nodeclaim.karpenter.sh}
  spec:
    kind: NodeClaim.karpenter.sh
    rules:
    # Launched stays Unknown while the cloud refuses.
    - when: |-
        object.status.conditions.exists(c,
          c.type == "Launched" && c.status == "Unknown" && c.reason != "AwaitingReconciliation")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "Launched")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Launched")[0].message }
    - when: object.status.conditions.exists(c, c.type == "DisruptionReason" && c.status == "True")
      state: Pending
      reason: ${= object.status.conditions.filter(c, c.type == "DisruptionReason")[0].reason }
      message: it is being replaced or removed

- metadata: {name: nodepool.karpenter.sh}
  spec:
    kind: NodePool.karpenter.sh
    rules:
    - when: |-
        object.status.conditions.exists(c,
          c.type == "NodeClassReady" && c.status == "False" && c.reason == "NodeClassReadinessUnknown") &&
        !object.status.conditions.exists(c, c.type == "ValidationSucceeded" && c.status == "False")
      state: Pending
      reason: ${= object.status.conditions.filter(c, c.type == "NodeClassReady")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "NodeClassReady")[0].message }
