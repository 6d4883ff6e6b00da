# Crossplane, from crossplane/crossplane v2.3.4.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: operation.ops.crossplane.io}
  spec:
    kind: Operation.ops.crossplane.io
    rules:
    - when: object.status.conditions.exists(c, c.type == "Succeeded" && c.status == "False")
      state: Failed
      reason: ${= object.status.conditions.filter(c, c.type == "Succeeded")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Succeeded")[0].message }
    - when: |-
        object.status.conditions.exists(c, c.type == "Succeeded" && c.status == "Unknown") &&
        !object.status.conditions.exists(c, c.status == "False")
      state: Running
      reason: PipelineRunning
