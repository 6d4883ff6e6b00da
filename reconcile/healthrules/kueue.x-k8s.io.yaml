# Kueue, from kubernetes-sigs/kueue v0.19.2.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: workload.kueue.x-k8s.io}
  spec:
    kind: Workload.kueue.x-k8s.io
    rules:
    - when: object.status.conditions.exists(c, c.type == "Finished" && c.status == "True" && c.reason == "Succeeded")
      state: Succeeded
      reason: ${= object.status.conditions.filter(c, c.type == "Finished")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Finished")[0].message }
    - when: |-
        object.status.conditions.exists(c,
          c.type == "Finished" && c.status == "True" && c.reason == "WorkloadSliceReplaced")
      state: Suspended
      reason: ${= object.status.conditions.filter(c, c.type == "Finished")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Finished")[0].message }
    - when: |-
        object.status.conditions.exists(c,
          c.type == "Finished" && c.status == "True" &&
          c.reason in ["Failed", "FailedToStart", "OutOfSync", "OwnerNotFound"])
      state: Failed
      reason: ${= object.status.conditions.filter(c, c.type == "Finished")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Finished")[0].message }
    - when: '!object.spec.active'
      state: Suspended
      reason: Deactivated
      message: spec.active is false
    - when: object.status.conditions.exists(c, c.type == "Admitted" && c.status == "True")
      state: Running
      reason: Admitted
    - when: |-
        object.status.conditions.exists(c,
          c.type == "QuotaReserved" && c.status == "False" &&
          c.reason in ["Inadmissible", "Misconfigured", "ExceedsMaxQuota"])
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "QuotaReserved")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "QuotaReserved")[0].message }
    - state: Pending
      reason: NotAdmitted
      message: ${= object.status.conditions.filter(c, c.type == "QuotaReserved" && c.status == "False")[0].message }

- metadata: {name: resourceflavor.kueue.x-k8s.io}
  spec:
    kind: ResourceFlavor.kueue.x-k8s.io
    rules: &resourceflavor
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: workloadpriorityclass.kueue.x-k8s.io}
  spec: {kind: WorkloadPriorityClass.kueue.x-k8s.io, rules: *resourceflavor}
- metadata: {name: topology.kueue.x-k8s.io}
  spec: {kind: Topology.kueue.x-k8s.io, rules: *resourceflavor}
- metadata: {name: cohort.kueue.x-k8s.io}
  spec: {kind: Cohort.kueue.x-k8s.io, rules: *resourceflavor}
- metadata: {name: provisioningrequestconfig.kueue.x-k8s.io}
  spec: {kind: ProvisioningRequestConfig.kueue.x-k8s.io, rules: *resourceflavor}
