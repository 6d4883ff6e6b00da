# kubeflow/spark-operator v2.5.2
sparkoperator.k8s.io SparkApplication:
  new: {want: Pending}
  submitted: {want: Pending, says: its state is SUBMITTED, status: {applicationState: {state: SUBMITTED}, terminationTime: null}}
  running: {want: Running, like: submitted, status: {applicationState: {state: RUNNING}, executorState: {a: RUNNING, b: FAILED}}}
  may run again: {want: Running, like: running, status: {applicationState: {state: SUCCEEDING}}}
  edited: {want: Pending, like: running, status: {applicationState: {state: INVALIDATING}}}
  submission failed: {want: Degraded, like: submitted, status: {applicationState: {state: SUBMISSION_FAILED}}}
  failing: {want: Degraded, like: running, status: {applicationState: {state: FAILING}}}
  suspended: {want: Suspended, like: submitted, status: {applicationState: {state: SUSPENDED}}}
  completed: {want: Succeeded, like: running, status: {applicationState: {state: COMPLETED}}}
  failed: {want: Failed, says: driver, like: running, status: {applicationState: {state: FAILED, errorMessage: the driver exited}}}
sparkoperator.k8s.io ScheduledSparkApplication:
  new: {want: Pending}
  scheduled: {want: Ready, status: {scheduleState: Scheduled, pastFailedRunNames: [a]}}
  invalid: {want: Degraded, status: {scheduleState: FailedValidation, reason: bad schedule}}
  suspended: {want: Suspended, like: scheduled, spec: {suspend: true}}
sparkoperator.k8s.io SparkConnect:
  provisioning: {want: Pending, status: {state: Provisioning}}
  ready: {want: Ready, status: {state: Ready}}
  failed: {want: Degraded, status: {state: Failed}}
