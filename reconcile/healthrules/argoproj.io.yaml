# Argo, from the API types of argoproj/argo-cd at 37ee0097cf, and from argoproj/argo-rollouts v1.9.1 and
# argoproj/argo-workflows v4.1.2.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# An Application records no generation, so of all edits only a new revision is seen before its controller has.
- metadata: {name: application.argoproj.io}
  spec:
    kind: Application.argoproj.io
    rules:
    - when: '!has(object.status)'
      state: Pending
      reason: NoStatus
      message: its controller has not reported yet
    - when: |-
        !has(object.spec.sources) &&
        object.spec.source.targetRevision != object.status.sync.comparedTo.source.targetRevision ||
        object.spec.sources.map(s, s.?targetRevision.orValue("")) !=
          object.status.sync.comparedTo.sources.map(s, s.?targetRevision.orValue(""))
      state: Pending
      reason: RevisionNotObserved
      message: its controller has not yet seen the latest revision
    - when: object.status.conditions.exists(c, c.type.endsWith("Error"))
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type.endsWith("Error"))[0].type }
      message: ${= object.status.conditions.filter(c, c.type.endsWith("Error"))[0].message }
    - when: has(object.operation) || object.status.operationState.phase in ["Running", "Terminating"]
      state: Pending
      reason: Syncing
      message: ${= object.status.operationState.message }
    - when: object.status.operationState.phase in ["Failed", "Error"]
      state: Degraded
      reason: SyncFailed
      message: ${= object.status.operationState.message }
    - when: object.status.health.status == "Degraded"
      state: Degraded
      reason: Degraded
      message: one of its resources is degraded
    - when: object.status.health.status == "Suspended"
      state: Suspended
      reason: Suspended
      message: one of its resources is suspended
    - when: object.status.health.status == "Healthy" && object.status.sync.status == "Synced"
      state: Ready
      reason: SyncedAndHealthy
    - state: Pending
      reason: NotSyncedAndHealthy
      message: it is ${= object.status.sync.status } and ${= object.status.health.status }

# The phase sums up the conditions, and allows for old Pods that are kept on purpose.
- metadata: {name: rollout.argoproj.io}
  spec:
    kind: Rollout.argoproj.io
    rules:
    - when: object.spec.paused == true
      state: Suspended
      reason: PausedBySpec
      message: spec.paused is true
    - when: |-
        object.metadata.annotations["rollout.argoproj.io/workload-generation"] !=
          object.status.workloadObservedGeneration
      state: Pending
      reason: GenerationNotObserved
      message: its controller has not yet seen the latest spec of its workloadRef
    - when: object.status.phase == "Paused" && object.status.controllerPause && !has(object.status.pauseConditions)
      state: Pending
      reason: Resuming
    - when: object.status.phase == "Healthy" && object.status.observedGeneration == string(object.metadata.generation)
      state: Ready
      reason: Healthy

- metadata: {name: analysisrun.argoproj.io}
  spec:
    kind: AnalysisRun.argoproj.io
    rules: &analysisrun
    - when: object.status.phase in ["Failed", "Error", "Inconclusive"]
      state: Failed
      reason: ${= object.status.phase }
      message: ${= object.status.message }
    - when: object.status.phase == "Running"
      state: Running
      reason: Running
- metadata: {name: experiment.argoproj.io}
  spec: {kind: Experiment.argoproj.io, rules: *analysisrun}

# A failed node may be tried again or passed over, so only the phase tells.
- metadata: {name: workflow.argoproj.io}
  spec:
    kind: Workflow.argoproj.io
    rules:
    - when: object.status.phase == "Succeeded"
      state: Succeeded
      reason: Succeeded
    - when: object.status.phase in ["Failed", "Error"]
      state: Failed
      reason: ${= object.status.phase }
      message: ${= object.status.message }
    - when: object.spec.suspend == true
      state: Suspended
      reason: PausedBySpec
      message: spec.suspend is true
    - when: |-
        object.status.nodes.exists(n,
          object.status.nodes[n].type == "Suspend" && object.status.nodes[n].phase == "Running")
      state: Suspended
      reason: AtSuspendStep
      message: it waits to be resumed
    - when: object.status.phase == "Running"
      state: Running
      reason: Running
    - state: Pending
      reason: NotStarted
      message: ${= object.status.message }

# As with a CronJob, its Workflows tell how runs end.
- metadata: {name: cronworkflow.argoproj.io}
  spec:
    kind: CronWorkflow.argoproj.io
    rules:
    - when: object.spec.suspend == true
      state: Suspended
      reason: PausedBySpec
      message: spec.suspend is true
    - when: object.status.phase == "Stopped"
      state: Suspended
      reason: Stopped
      message: its stopStrategy has ended the schedule
    - when: |-
        object.status.conditions != null &&
        object.status.conditions.exists(c, c.type in ["SpecError", "SubmissionError"] && c.status == "True")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type in ["SpecError", "SubmissionError"] && c.status == "True")[0].type }
      message: ${= object.status.conditions.filter(c, c.type in ["SpecError", "SubmissionError"] && c.status == "True")[0].message }
    - state: Ready
      reason: Scheduled

- metadata: {name: appproject.argoproj.io}
  spec:
    kind: AppProject.argoproj.io
    rules: &appproject
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: analysistemplate.argoproj.io}
  spec: {kind: AnalysisTemplate.argoproj.io, rules: *appproject}
- metadata: {name: clusteranalysistemplate.argoproj.io}
  spec: {kind: ClusterAnalysisTemplate.argoproj.io, rules: *appproject}
- metadata: {name: workflowtemplate.argoproj.io}
  spec: {kind: WorkflowTemplate.argoproj.io, rules: *appproject}
- metadata: {name: clusterworkflowtemplate.argoproj.io}
  spec: {kind: ClusterWorkflowTemplate.argoproj.io, rules: *appproject}
- metadata: {name: workfloweventbinding.argoproj.io}
  spec: {kind: WorkflowEventBinding.argoproj.io, rules: *appproject}
