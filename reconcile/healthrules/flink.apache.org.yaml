# The Flink operator, from apache/flink-kubernetes-operator release-1.15.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# A job is also FINISHED when it is stopped for a pause or an upgrade. One that has FAILED is not Failed here, since the
# operator may be set to restart it.
- metadata: {name: flinkdeployment.flink.apache.org}
  spec:
    kind: FlinkDeployment.flink.apache.org
    rules: &flinkdeployment
    - when: object.spec.job.state == "suspended"
      state: Suspended
      reason: PausedBySpec
      message: spec.job.state is suspended
    - when: object.status.error != null && object.status.error != ""
      state: Degraded
      reason: ErrorReported
      message: ${= object.status.error }
    - when: object.status.observedGeneration < object.metadata.generation
      state: Pending
      reason: GenerationNotObserved
      message: its controller has not yet seen the latest spec
    - when: object.status.lifecycleState in ["FAILED", "ROLLING_BACK", "ROLLED_BACK"]
      state: Degraded
      reason: NotStable
      message: its lifecycleState is ${= object.status.lifecycleState }
    - when: object.status.jobStatus.state in ["FAILING", "FAILED", "RESTARTING"]
      state: Degraded
      reason: JobFailing
      message: its job is ${= object.status.jobStatus.state }
    - when: object.status.lifecycleState != "STABLE"
      state: Pending
      reason: NotStable
      message: its lifecycleState is ${= object.status.lifecycleState }
    - when: has(object.spec.job) && object.status.jobStatus.state == "FINISHED"
      state: Succeeded
      reason: Finished
    - when: has(object.spec.job) && object.status.jobStatus.state != "RUNNING"
      state: Pending
      reason: JobNotRunning
      message: its job is ${= object.status.jobStatus.state }
    - when: has(object.spec.job) && object.spec.flinkConfiguration["execution.runtime-mode"] in ["BATCH", "batch"]
      state: Running
      reason: JobRunning
    # Only a streaming job keeps its state over upgrades. Any other may yet end.
    - when: object.spec.job.upgradeMode in ["savepoint", "last-state"] && object.status.jobStatus.state == "RUNNING"
      state: Ready
      reason: JobRunning
- metadata: {name: flinksessionjob.flink.apache.org}
  spec: {kind: FlinkSessionJob.flink.apache.org, rules: *flinkdeployment}

- metadata: {name: flinkstatesnapshot.flink.apache.org}
  spec:
    kind: FlinkStateSnapshot.flink.apache.org
    rules:
    - when: object.status.state == "ABANDONED"
      state: Failed
      reason: Abandoned
      message: ${= object.status.error }
