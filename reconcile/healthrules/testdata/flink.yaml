# apache/flink-kubernetes-operator release-1.15.0
flink.apache.org FlinkDeployment FlinkSessionJob:
  new: {want: Pending, spec: {job: {state: running}}}
  deployed: {want: Pending, like: new, status: {observedGeneration: 1, lifecycleState: DEPLOYED, jobStatus: {state: RECONCILING}, reconciliationStatus: {state: DEPLOYED}}}
  job created: {want: Pending, like: deployed, status: {jobStatus: {state: CREATED}}}
  streaming: {want: Ready, like: deployed, spec: {job: {upgradeMode: savepoint}}, status: {lifecycleState: STABLE, jobStatus: {state: RUNNING}}}
  batch: {want: Running, like: streaming, spec: {flinkConfiguration: {execution.runtime-mode: BATCH}}}
  starting again: {want: Pending, like: streaming, status: {jobStatus: {state: CREATED}}}
  restarting: {want: Degraded, like: streaming, status: {jobStatus: {state: RESTARTING}}}
  stopped for an upgrade: {want: Pending, like: streaming, status: {lifecycleState: UPGRADING, jobStatus: {state: FINISHED}, reconciliationStatus: {state: UPGRADING}}}
  rolled back: {want: Degraded, like: streaming, status: {lifecycleState: ROLLED_BACK, reconciliationStatus: {state: ROLLED_BACK}}}
  edit refused: {want: Degraded, like: streaming, generation: 2, status: {error: the parallelism is invalid}}
  suspended: {want: Suspended, like: streaming, spec: {job: {state: suspended}}, status: {lifecycleState: SUSPENDED, jobStatus: {state: FINISHED}}}
  finished: {want: Succeeded, like: streaming, status: {jobStatus: {state: FINISHED}}}
  finished and edited: {want: Pending, like: finished, generation: 2}
  failed: {want: Degraded, like: streaming, status: {lifecycleState: FAILED, jobStatus: {state: FAILED}}}
flink.apache.org FlinkDeployment:
  session: {want: Ready, status: {observedGeneration: 1, lifecycleState: STABLE, jobManagerDeploymentStatus: READY, jobStatus: {state: FINISHED}}}
  session starting: {want: Pending, like: session, status: {jobManagerDeploymentStatus: DEPLOYED_NOT_READY}}
  no JobManager: {want: Degraded, like: session, status: {jobManagerDeploymentStatus: MISSING}}
flink.apache.org FlinkSessionJob:
  may yet end: {want: Running, spec: {job: {upgradeMode: stateless}}, status: {lifecycleState: STABLE, jobStatus: {state: RUNNING}}}
flink.apache.org FlinkStateSnapshot:
  new: {want: Pending}
  in progress: {want: Running, status: {state: IN_PROGRESS}}
  completed: {want: Succeeded, status: {state: COMPLETED}}
  failed: {want: Degraded, status: {state: FAILED, failures: 1}}
  abandoned: {want: Failed, status: {state: ABANDONED}}
