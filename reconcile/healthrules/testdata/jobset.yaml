# kubernetes-sigs/jobset v0.12.0
jobset.x-k8s.io JobSet:
  new: {want: Pending}
  no Job is active: {want: Pending, says: NoJobActive, status: {restarts: 0, replicatedJobsStatus: [{name: workers, active: 0, ready: 0}]}}
  running: {want: Running, status: {restarts: 0, replicatedJobsStatus: [{name: workers, active: 2, ready: 2}]}}
  all have started: {want: Running, like: running, conditions: [StartupPolicyCompleted=True/InOrderStartupPolicyCompleted]}
  between Jobs: {want: Pending, like: no Job is active, conditions: [StartupPolicyCompleted=True/InOrderStartupPolicyCompleted]}
  resumed: {want: Running, like: running, conditions: [Suspended=False/ResumeJobs]}
  suspended: {want: Suspended, like: no Job is active, spec: {suspend: true}, conditions: [Suspended=True/SuspendedJobs]}
  completed: {want: Succeeded, like: running, status: {terminalState: Completed}, conditions: [Completed=True/AllJobsCompleted]}
  failed: {want: Failed, says: ReachedMaxRestarts, like: all have started, status: {terminalState: Failed}, conditions: [Failed=True/ReachedMaxRestarts]}
  completed, then deleted:
    want: Succeeded
    metadata: {deletionTimestamp: '2026-01-01T00:10:00Z'}
    status: {conditions: [{type: Completed, status: 'True', reason: AllJobsCompleted, lastTransitionTime: '2026-01-01T00:09:00Z'}]}
  stopped by its deletion:
    want: Pending
    says: Terminating
    metadata: {deletionTimestamp: '2026-01-01T00:10:00Z'}
    status: {conditions: [{type: Completed, status: 'True', reason: AllJobsCompleted, lastTransitionTime: '2026-01-01T00:10:02Z'}]}
