# Tekton, from tektoncd/pipeline v1.15.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: pipelinerun.tekton.dev}
  spec:
    kind: PipelineRun.tekton.dev
    rules: &pipelinerun
    - when: object.status.conditions.exists(c, c.type == "Succeeded" && c.status == "True")
      state: Succeeded
      reason: ${= object.status.conditions.filter(c, c.type == "Succeeded")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Succeeded")[0].message }
    - when: object.status.conditions.exists(c, c.type == "Succeeded" && c.status == "False")
      state: Failed
      reason: ${= object.status.conditions.filter(c, c.type == "Succeeded")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Succeeded")[0].message }
    - when: |-
        object.status.conditions.exists(c,
          c.type == "Succeeded" && c.reason in ["PipelineRunPending", "TaskRunPending"])
      state: Suspended
      reason: PausedBySpec
      message: spec.status holds it back
    - when: |-
        object.status.conditions.exists(c,
          c.type == "Succeeded" && c.reason in ["PullImageFailed", "CreateContainerConfigError", "PipelineRunStopping"])
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "Succeeded")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Succeeded")[0].message }
    - when: object.status.conditions.exists(c, c.type == "Succeeded" && c.reason.contains("Running"))
      state: Running
      reason: ${= object.status.conditions.filter(c, c.type == "Succeeded")[0].reason }
      message: it has not ended yet
    - when: object.status.conditions.exists(c, c.type == "Succeeded")
      state: Pending
      reason: ${= object.status.conditions.filter(c, c.type == "Succeeded")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Succeeded")[0].message }
- metadata: {name: taskrun.tekton.dev}
  spec: {kind: TaskRun.tekton.dev, rules: *pipelinerun}
- metadata: {name: customrun.tekton.dev}
  spec: {kind: CustomRun.tekton.dev, rules: *pipelinerun}

- metadata: {name: pipeline.tekton.dev}
  spec:
    kind: Pipeline.tekton.dev
    rules: &pipeline
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: task.tekton.dev}
  spec: {kind: Task.tekton.dev, rules: *pipeline}
- metadata: {name: stepaction.tekton.dev}
  spec: {kind: StepAction.tekton.dev, rules: *pipeline}
