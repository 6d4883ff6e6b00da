# kubernetes-sigs/kueue v0.19.2
kueue.x-k8s.io Workload:
  new: {want: Pending}
  queued: {want: Pending, says: quota, conditions: [QuotaReserved=False/Pending@1 insufficient unused quota]}
  no such queue: {want: Degraded, conditions: [QuotaReserved=False/Inadmissible@1]}
  being checked: {want: Pending, conditions: [QuotaReserved=True/QuotaReserved@1], status: {admissionChecks: [{state: Pending}]}}
  admitted: {want: Running, conditions: [QuotaReserved=True/QuotaReserved@1, Admitted=True/Admitted@1]}
  preempted: {want: Pending, conditions: [QuotaReserved=False/Pending@1, Admitted=False/NoReservation@1, Evicted=True/Preempted@1, Requeued=True/Preempted@1]}
  deactivated: {want: Suspended, like: preempted, spec: {active: false}}
  succeeded: {want: Succeeded, like: admitted, conditions: [Finished=True/Succeeded@1]}
  failed: {want: Failed, like: admitted, conditions: [Finished=True/Failed@1]}
  replaced by a larger slice: {want: Suspended, like: admitted, conditions: [Finished=True/WorkloadSliceReplaced@1]}
kueue.x-k8s.io ClusterQueue LocalQueue AdmissionCheck MultiKueueCluster:
  new: {want: Pending}
  active: {want: Ready, status: {pendingWorkloads: 4}, conditions: [Active=True/Ready@1]}
  no flavor: {want: Degraded, conditions: [Active=False/FlavorNotFound@1]}
  stopped: {want: Suspended, conditions: [Active=False/Stopped@1]}
kueue.x-k8s.io ResourceFlavor WorkloadPriorityClass Topology Cohort ProvisioningRequestConfig:
  any: {want: Passive}
