# fluxcd/source-controller v1.9.1, kustomize-controller v1.9.4, helm-controller v1.6.3, notification-controller v1.9.3,
# image-reflector-controller v1.2.0, image-automation-controller at d36e2ea
source.toolkit.fluxcd.io GitRepository OCIRepository Bucket HelmChart HelmRepository:
  new: {want: Pending, status: {observedGeneration: -1}}
  fetching: {want: Pending, like: new, conditions: [Reconciling=True/Progressing@1, Ready=Unknown/Progressing@1]}
  ready: {want: Ready, status: {observedGeneration: 1, artifact: {revision: main}}, conditions: [Ready=True/Succeeded@1, ArtifactInStorage=True/Succeeded@1]}
  new revision: {want: Pending, like: ready, conditions: [ArtifactOutdated=True/NewRevision@1, Ready=Unknown/Progressing@1, Reconciling=True/Progressing@1]}
  refused: {want: Degraded, like: new, conditions: [Reconciling=True/ProgressingWithRetry@1, Ready=False/AuthenticationFailed@1, FetchFailed=True/AuthenticationFailed@1]}
  stalled: {want: Degraded, status: {observedGeneration: 1}, conditions: [Stalled=True/URLInvalid@1, Ready=False/URLInvalid@1]}
  suspended: {want: Suspended, like: ready, generation: 2, spec: {suspend: true}}
source.toolkit.fluxcd.io HelmRepository:
  oci: {want: Passive, spec: {type: oci}, status: {}}
  oci with the default status: {want: Passive, spec: {type: oci}, status: {observedGeneration: -1}}
  oci before Flux 2.2: {want: Degraded, spec: {type: oci}, status: {observedGeneration: 1}, conditions: [Ready=False/AuthenticationFailed@1]}
  oci suspended: {want: Suspended, spec: {type: oci, suspend: true}}
kustomize.toolkit.fluxcd.io Kustomization:
  new: {want: Pending, status: {observedGeneration: -1}}
  waits for another: {want: Pending, like: new, conditions: [Ready=False/DependencyNotReady@1 dependency infra is not ready]}
  ready: {want: Ready, status: {observedGeneration: 1}, conditions: [Ready=True/ReconciliationSucceeded@1, Healthy=True/Succeeded@1]}
  checking: {want: Pending, like: ready, conditions: [Reconciling=True/Progressing@1, Ready=Unknown/Progressing@1, Healthy=Unknown/Progressing@1]}
  edit does not build: {want: Degraded, like: ready, generation: 2, conditions: [Reconciling=True/ProgressingWithRetry@2, Ready=False/BuildFailed@2]}
  unhealthy: {want: Degraded, like: ready, conditions: [Ready=False/HealthCheckFailed@1, Healthy=False/HealthCheckFailed@1]}
  suspended: {want: Suspended, like: unhealthy, spec: {suspend: true}}
helm.toolkit.fluxcd.io HelmRelease:
  new: {want: Pending, status: {observedGeneration: -1}}
  waits for its chart: {want: Pending, like: new, conditions: [Reconciling=True/Progressing@1, Ready=False/SourceNotReady@1]}
  ready: {want: Ready, status: {observedGeneration: 1, history: [{status: deployed}, {status: failed}]}, conditions: [Ready=True/UpgradeSucceeded@1, Released=True/UpgradeSucceeded@1]}
  no drift: {want: Ready, like: ready, conditions: [Drifted=False/NoDriftDetected@1]}
  failed test is ignored: {want: Ready, like: ready, spec: {test: {enable: true, ignoreFailures: true}}, conditions: [TestSuccess=False/TestFailed@1]}
  upgrading: {want: Pending, like: ready, generation: 2, conditions: [Reconciling=True/Progressing@2, Ready=Unknown/Progressing@2]}
  rolled back: {want: Degraded, like: ready, conditions: [Ready=False/RollbackSucceeded@1, Released=False/UpgradeFailed@1, Remediated=True/RollbackSucceeded@1]}
  out of retries: {want: Degraded, like: rolled back, conditions: [Stalled=True/RetriesExceeded@1]}
  suspended: {want: Suspended, like: failed test is ignored, spec: {suspend: true}}
image.toolkit.fluxcd.io ImageRepository ImagePolicy ImageUpdateAutomation: &plain
  new: {want: Pending, status: {observedGeneration: -1}}
  ready: {want: Ready, status: {observedGeneration: 1}, conditions: [Ready=True/Succeeded@1]}
  broken: {want: Degraded, like: ready, conditions: [Ready=False/AuthenticationFailed@1]}
  suspended: {want: Suspended, like: ready, spec: {suspend: true}}
notification.toolkit.fluxcd.io Receiver: *plain
notification.toolkit.fluxcd.io Alert Provider:
  any: {want: Passive, subresource: false}
  suspended: {want: Suspended, spec: {suspend: true}}
