# kubeflow/trainer v1.9.4 and v2.2.0, kubeflow/katib at 33c8ff4e5, kubeflow/notebooks v1.11.0
kubeflow.org PyTorchJob TFJob MPIJob XGBoostJob PaddleJob JAXJob:
  new: {want: Pending}
  created: {want: Pending, conditions: [Created=True/JobCreated]}
  running: {want: Running, like: created, conditions: [Running=True/JobRunning], status: {replicaStatuses: {Worker: {active: 2}}}}
  restarting: {want: Pending, like: created, conditions: [Restarting=True/JobRestarting]}
  suspended: {want: Suspended, like: created, conditions: [Running=False/JobSuspended, Suspended=True/JobSuspended]}
  succeeded: {want: Succeeded, like: created, conditions: [Running=False/JobRunning, Succeeded=True/JobSucceeded]}
  failed: {want: Failed, says: worker 1, like: created, conditions: [Running=False/JobRunning, Failed=True/JobFailed worker 1 exited]}
kubeflow.org Experiment Trial:
  new: {want: Pending}
  created: {want: Pending, conditions: [Created=True/ExperimentCreated], status: {completionTime: null}}
  running: {want: Running, like: created, conditions: [Running=True/ExperimentRunning]}
  succeeded: {want: Succeeded, like: created, conditions: [Running=False/ExperimentRunning, Succeeded=True/ExperimentMaxTrialsReached]}
  failed: {want: Failed, like: created, conditions: [Running=False/ExperimentRunning, Failed=True/ExperimentFailed]}
kubeflow.org Trial:
  stopped early: {want: Succeeded, conditions: [Running=True/TrialRunning, EarlyStopped=True/TrialEarlyStopped]}
  no metrics: {want: Failed, conditions: [Running=False/TrialRunning, MetricsUnavailable=True/MetricsUnavailable]}
  killed: {want: Failed, conditions: [Running=False/TrialRunning, Killed=True/TrialKilled]}
kubeflow.org Notebook:
  new: {want: Pending}
  scheduled: {want: Pending, status: {readyReplicas: 0, containerState: {}}, conditions: [PodScheduled=True]}
  ready: {want: Ready, status: {readyReplicas: 1, containerState: {running: {}}}, conditions: [Initialized=True, Ready=True, ContainersReady=True, PodScheduled=True]}
  starting: {want: Pending, like: scheduled, status: {containerState: {waiting: {reason: ContainerCreating}}}, conditions: [Ready=False/ContainersNotReady]}
  cannot pull: {want: Degraded, like: starting, status: {containerState: {waiting: {reason: ImagePullBackOff}}}}
  stopped: {want: Suspended, like: scheduled, metadata: {annotations: {kubeflow-resource-stopped: '2026-01-01T00:00:00Z'}}}
trainer.kubeflow.org TrainJob:
  new: {want: Pending}
  no Job is active: {want: Pending, says: NoJobActive, status: {jobsStatus: [{name: node, active: 0}]}}
  running: {want: Running, status: {jobsStatus: [{name: node, active: 1, ready: 1}]}, conditions: [Suspended=False/Resumed]}
  suspended: {want: Suspended, spec: {suspend: true}, conditions: [Suspended=True/Suspended]}
  complete: {want: Succeeded, conditions: [Complete=True/AllJobsCompleted]}
  failed: {want: Failed, like: running, conditions: [Failed=True/DeadlineExceeded]}
trainer.kubeflow.org TrainingRuntime ClusterTrainingRuntime:
  any: {want: Passive, subresource: false}
