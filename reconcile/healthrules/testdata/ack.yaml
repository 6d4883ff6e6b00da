# aws-controllers-k8s/runtime v0.61.0, which every service's controller is built on
rds.services.k8s.aws DBInstance DBCluster: &resource
  new: {want: Pending}
  creating: {want: Pending, conditions: [ACK.ResourceSynced=False Resource not synced, Ready=False Resource not synced]}
  references resolved: {want: Pending, conditions: [ACK.ReferencesResolved=True]}
  synced: {want: Ready, conditions: [ACK.ResourceSynced=True, Ready=True]}
  synced with no Ready: {want: Ready, conditions: [ACK.ResourceSynced=True, ACK.Terminal=False], status: {ackResourceMetadata: {region: eu-west-1}}}
  a feature is off: {want: Ready, like: synced, status: {activityStreamStatus: stopped}}
  with advice: {want: Ready, like: synced, conditions: [ACK.Advisory=True a field is immutable]}
  retrying: {want: Degraded, says: throttled, like: creating, conditions: [ACK.Recoverable=True throttled]}
  terminal: {want: Degraded, says: bad name, like: synced with no Ready, conditions: [ACK.Terminal=True bad name]}
s3.services.k8s.aws Bucket: *resource
rds.services.k8s.aws DBSnapshot:
  available: {want: Ready, status: {status: available}, conditions: [ACK.ResourceSynced=True, Ready=True]}
sagemaker.services.k8s.aws TrainingJob:
  in progress: {want: Running, status: {trainingJobStatus: InProgress}, conditions: [ACK.ResourceSynced=False]}
  completed: {want: Succeeded, status: {trainingJobStatus: Completed}, conditions: [ACK.ResourceSynced=True]}
  failed: {want: Failed, status: {trainingJobStatus: Failed}, conditions: [ACK.ResourceSynced=True, Ready=True]}
