# JobSet, from kubernetes-sigs/jobset v0.12.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: jobset.jobset.x-k8s.io}
  spec:
    kind: JobSet.jobset.x-k8s.io
    rules:
    - when: object.status.conditions.exists(c, c.type == "Completed" && c.status == "True")
      state: Succeeded
      reason: ${= object.status.conditions.filter(c, c.type == "Completed")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Completed")[0].message }
    - when: object.status.conditions.exists(c, c.type == "Failed" && c.status == "True")
      state: Failed
      reason: ${= object.status.conditions.filter(c, c.type == "Failed")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Failed")[0].message }
    - when: object.spec.suspend == true
      state: Suspended
      reason: PausedBySpec
      message: spec.suspend is true
    - when: object.status.replicatedJobsStatus.exists(j, j.active > 0)
      state: Running
      reason: JobsActive
    - state: Pending
      reason: NoJobActive
      message: none of its Jobs is active
