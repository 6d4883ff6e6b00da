# The Spark operator, from kubeflow/spark-operator v2.5.2.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# The restart policy may still lead from SUCCEEDING, FAILING and SUBMISSION_FAILED to another run.
- metadata: {name: sparkapplication.sparkoperator.k8s.io}
  spec:
    kind: SparkApplication.sparkoperator.k8s.io
    rules:
    - when: object.status.applicationState.state == "COMPLETED"
      state: Succeeded
      reason: Completed
    - when: object.status.applicationState.state == "FAILED"
      state: Failed
      reason: Failed
      message: ${= object.status.applicationState.errorMessage }
    - when: object.status.applicationState.state in ["FAILING", "SUBMISSION_FAILED"]
      state: Degraded
      reason: Failing
      message: ${= object.status.applicationState.errorMessage }
    - when: object.spec.suspend == true || object.status.applicationState.state == "SUSPENDED"
      state: Suspended
      reason: Suspended
    - when: object.status.applicationState.state in ["RUNNING", "SUCCEEDING"]
      state: Running
      reason: Running
    - state: Pending
      reason: NotRunning
      message: its state is ${= object.status.applicationState.state }

- metadata: {name: scheduledsparkapplication.sparkoperator.k8s.io}
  spec:
    kind: ScheduledSparkApplication.sparkoperator.k8s.io
    rules:
    - when: object.status.scheduleState == "Scheduled" && !object.?spec.?suspend.orValue(false)
      state: Ready
      reason: Scheduled
