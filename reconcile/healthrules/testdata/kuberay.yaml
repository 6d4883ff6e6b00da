# ray-project/kuberay v1.7.0
ray.io RayCluster:
  new: {want: Pending}
  ready:
    want: Ready
    status: {observedGeneration: 1, state: ready, desiredWorkerReplicas: 2, readyWorkerReplicas: 2, availableWorkerReplicas: 2}
    conditions: [HeadPodReady=True/HeadPodRunningAndReady, RayClusterProvisioned=True/AllPodRunningAndReadyFirstTime, RayClusterSuspended=False/RayClusterSuspended]
  no head yet: {want: Pending, status: {observedGeneration: 1, desiredWorkerReplicas: 2}, conditions: [HeadPodReady=False/HeadPodNotFound, RayClusterProvisioned=False/RayClusterPodsProvisioning]}
  scaling: {want: Pending, like: ready, status: {desiredWorkerReplicas: 4}}
  head restarts: {want: Pending, like: ready, conditions: [HeadPodReady=False/ContainersNotReady]}
  head crashes: {want: Degraded, like: ready, conditions: [HeadPodReady=False/CrashLoopBackOff]}
  Pods refused: {want: Degraded, like: scaling, conditions: [ReplicaFailure=True/FailedCreateWorkerPod]}
  suspended: {want: Suspended, like: no head yet, spec: {suspend: true}, status: {state: suspended}}
ray.io RayJob:
  new: {want: Pending}
  initializing: {want: Pending, status: {jobDeploymentStatus: Initializing, rayClusterStatus: {state: ready}, succeeded: 0, failed: 0}}
  submitted: {want: Pending, like: initializing, status: {jobDeploymentStatus: Running, jobStatus: PENDING}}
  running: {want: Running, like: submitted, status: {jobStatus: RUNNING}}
  retrying: {want: Degraded, like: running, status: {jobDeploymentStatus: Retrying, jobStatus: FAILED}}
  suspended: {want: Suspended, spec: {suspend: true}, status: {jobDeploymentStatus: Suspended}}
  complete: {want: Succeeded, like: running, status: {jobDeploymentStatus: Complete, jobStatus: SUCCEEDED}}
  stopped: {want: Failed, like: complete, status: {jobStatus: STOPPED}}
  past its deadline: {want: Failed, says: DeadlineExceeded, like: running, status: {jobDeploymentStatus: Failed, reason: DeadlineExceeded}}
  invalid: {want: Failed, status: {jobDeploymentStatus: ValidationFailed}}
ray.io RayService:
  new: {want: Pending}
  initializing: {want: Pending, status: {observedGeneration: 1}, conditions: [Ready=False/Initializing@1]}
  ready:
    want: Ready
    status: {observedGeneration: 1, serviceStatus: Running, activeServiceStatus: {applicationStatuses: {shop: {status: RUNNING}}}}
    conditions: [Ready=True/NonZeroServeEndpoints@1, UpgradeInProgress=False/NoPendingCluster@1]
  upgrading: {want: Pending, like: ready, conditions: [UpgradeInProgress=True/BothActivePendingClustersExist@1]}
  application deploying: {want: Pending, like: ready, status: {activeServiceStatus: {applicationStatuses: {shop: {status: DEPLOYING}}}}}
  application failed: {want: Degraded, like: ready, status: {activeServiceStatus: {applicationStatuses: {shop: {status: DEPLOY_FAILED}}}}}
  timed out: {want: Degraded, like: initializing, conditions: [Ready=False/InitializingTimeout@1]}
  suspended: {want: Suspended, like: upgrading, spec: {suspend: true}}
