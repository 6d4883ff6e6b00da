# tektoncd/pipeline v1.15.0, tektoncd/triggers at 088902973
tekton.dev PipelineRun TaskRun CustomRun:
  new: {want: Pending}
  started: {want: Pending, conditions: [Succeeded=Unknown/Started]}
  running: {want: Running, conditions: ['Succeeded=Unknown/Running Tasks Completed: 1 (Failed: 0, Cancelled 0)']}
  held: {want: Suspended, conditions: [Succeeded=Unknown/PipelineRunPending]}
  Pod pending: {want: Pending, conditions: [Succeeded=Unknown/Pending]}
  cannot pull: {want: Degraded, conditions: [Succeeded=Unknown/PullImageFailed]}
  stopping: {want: Degraded, conditions: [Succeeded=Unknown/PipelineRunStopping]}
  succeeded at the second try: {want: Succeeded, conditions: [Succeeded=True/Succeeded], status: {retriesStatus: [{conditions: [Succeeded=False/Failed]}]}}
  some were skipped: {want: Succeeded, conditions: [Succeeded=True/Completed]}
  failed: {want: Failed, says: step build, conditions: [Succeeded=False/Failed step build exited with 1]}
  no such task: {want: Failed, says: CouldntGetTask, conditions: [Succeeded=False/CouldntGetTask]}
tekton.dev Pipeline Task StepAction:
  any: {want: Passive}
triggers.tekton.dev EventListener:
  new: {want: Pending}
  ready: {want: Ready, conditions: [Ready=True, Available=True/MinimumReplicasAvailable, Progressing=True/NewReplicaSetAvailable, Deployment=True, Service=True]}
  starting: {want: Pending, like: ready, conditions: [Ready=False, Available=False/MinimumReplicasUnavailable, Progressing=True/ReplicaSetUpdated]}
  stuck: {want: Degraded, like: starting, conditions: [Progressing=False/ProgressDeadlineExceeded]}
triggers.tekton.dev Trigger TriggerBinding ClusterTriggerBinding TriggerTemplate:
  any: {want: Passive}
