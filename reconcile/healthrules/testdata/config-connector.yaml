# GoogleCloudPlatform/k8s-config-connector at 0196744082 and, for its operator, 1ad3f213ff
sql.cnrm.cloud.google.com SQLInstance: &resource
  new: {want: Pending}
  updating: {want: Pending, status: {observedGeneration: 1}, conditions: [Ready=False/Updating]}
  up to date: {want: Ready, like: updating, conditions: [Ready=True/UpToDate]}
  waits for another: {want: Pending, like: updating, conditions: [Ready=False/DependencyNotReady]}
  no such network: {want: Degraded, like: updating, conditions: [Ready=False/DependencyNotFound]}
  refused: {want: Degraded, like: updating, conditions: [Ready=False/UpdateFailed]}
  conflict: {want: Degraded, like: updating, conditions: [Ready=False/ManagementConflict]}
  no controller: {want: Degraded, like: updating, conditions: [Ready=False/Unmanaged]}
iam.cnrm.cloud.google.com IAMPolicyMember: *resource
core.cnrm.cloud.google.com ConfigConnector ConfigConnectorContext:
  new: {want: Pending}
  healthy: {want: Ready, status: {observedGeneration: 1, healthy: true}}
  broken: {want: Degraded, status: {observedGeneration: 1, healthy: false, errors: [no service account]}}
  paused: {want: Suspended, like: healthy, spec: {actuationMode: Paused}}
