# argoproj/argo-rollouts v1.9.1
argoproj.io Rollout:
  new: {want: Pending}
  healthy:
    want: Ready
    spec: {replicas: 2}
    status: {observedGeneration: '1', phase: Healthy, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2}
    conditions: [Available=True/AvailableReason, Healthy=True/RolloutHealthy, Completed=True/RolloutCompleted, Progressing=True/NewReplicaSetAvailable, Paused=False/RolloutPaused]
  old Pods kept for a while: {want: Ready, like: healthy, status: {replicas: 4}, conditions: [Healthy=False/RolloutHealthy, Progressing=True/ReplicaSetUpdated]}
  its Deployment edited: {want: Pending, like: healthy, metadata: {annotations: {rollout.argoproj.io/workload-generation: '2'}}, status: {workloadObservedGeneration: '1'}}
  progressing: {want: Pending, like: healthy, status: {phase: Progressing, message: waiting for all steps to complete}}
  at a pause: {want: Suspended, like: healthy, status: {phase: Paused, message: CanaryPauseStep, controllerPause: true, pauseConditions: [{reason: CanaryPauseStep}]}}
  promoted: {want: Pending, like: healthy, status: {phase: Paused, controllerPause: true}}
  paused: {want: Suspended, like: healthy, generation: 2, spec: {paused: true}}
  paused as it was promoted: {want: Suspended, like: promoted, spec: {paused: true}}
  aborted: {want: Degraded, like: healthy, status: {phase: Degraded, abort: true, message: the update was aborted}, conditions: [Progressing=False/RolloutAborted]}
argoproj.io AnalysisRun Experiment:
  new: {want: Pending}
  running: {want: Running, status: {phase: Running, metricResults: [{phase: Running, measurements: [{phase: Failed}]}]}}
  successful: {want: Succeeded, status: {phase: Successful, metricResults: [{phase: Failed, dryRun: true}]}}
  failed: {want: Failed, says: too slow, status: {phase: Failed, message: too slow}}
  error: {want: Failed, status: {phase: Error}}
  inconclusive: {want: Failed, says: Inconclusive, status: {phase: Inconclusive}}
argoproj.io AnalysisTemplate ClusterAnalysisTemplate:
  any: {want: Passive, subresource: false}
