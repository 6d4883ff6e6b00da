# Kubeflow Trainer, from kubeflow/trainer v2.2.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: trainjob.trainer.kubeflow.org}
  spec:
    kind: TrainJob.trainer.kubeflow.org
    rules:
    - when: object.status.conditions.exists(c, c.type == "Complete" && c.status == "True")
      state: Succeeded
      reason: ${= object.status.conditions.filter(c, c.type == "Complete")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Complete")[0].message }
    - when: object.status.conditions.exists(c, c.type == "Failed" && c.status == "True")
      state: Failed
      reason: ${= object.status.conditions.filter(c, c.type == "Failed")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Failed")[0].message }
    - when: object.spec.suspend == true
      state: Suspended
      reason: PausedBySpec
      message: spec.suspend is true
    - when: object.status.jobsStatus.exists(j, j.active > 0)
      state: Running
      reason: JobsActive
    - state: Pending
      reason: NoJobActive
      message: none of its Jobs is active

- metadata: {name: trainingruntime.trainer.kubeflow.org}
  spec:
    kind: TrainingRuntime.trainer.kubeflow.org
    rules: &trainingruntime
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: clustertrainingruntime.trainer.kubeflow.org}
  spec: {kind: ClusterTrainingRuntime.trainer.kubeflow.org, rules: *trainingruntime}
