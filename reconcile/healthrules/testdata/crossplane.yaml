# crossplane/crossplane v2.3.4, crossplane/crossplane-runtime v1.20.11, crossplane/upjet at dbfccb4
pkg.crossplane.io Provider Function Configuration:
  new: {want: Pending}
  unpacking: {want: Pending, conditions: [Installed=False/UnpackingPackage@1]}
  cannot be pulled: {want: Degraded, conditions: [Installed=False/UnpackingPackage@1 cannot unpack package]}
  installed: {want: Pending, conditions: [Installed=True/ActivePackageRevision@1, Healthy=Unknown/UnknownPackageRevisionHealth@1]}
  healthy: {want: Ready, like: installed, conditions: [Healthy=True/HealthyPackageRevision@1]}
  upgrading: {want: Pending, like: healthy, conditions: [Installed=False/UnpackingPackage@1]}
  inactive: {want: Suspended, like: healthy, conditions: [Installed=False/InactivePackageRevision@1]}
  unhealthy: {want: Degraded, like: installed, conditions: [Healthy=False/UnhealthyPackageRevision@1]}
  paused: {want: Suspended, like: upgrading, metadata: {annotations: {crossplane.io/paused: 'true'}}}
pkg.crossplane.io ProviderRevision FunctionRevision:
  new: {want: Pending, spec: {desiredState: Active}}
  unpacked: {want: Pending, like: new, conditions: [RevisionHealthy=True/HealthyPackageRevision@1]}
  healthy: {want: Ready, like: unpacked, conditions: [RuntimeHealthy=True/HealthyPackageRevision@1]}
  unhealthy: {want: Degraded, like: unpacked, conditions: [RuntimeHealthy=False/UnhealthyPackageRevision@1]}
pkg.crossplane.io ConfigurationRevision:
  new: {want: Pending}
  healthy: {want: Ready, conditions: [RevisionHealthy=True/HealthyPackageRevision@1]}
  unhealthy: {want: Degraded, conditions: [RevisionHealthy=False/UnhealthyPackageRevision@1]}
pkg.crossplane.io DeploymentRuntimeConfig ImageConfig:
  any: {want: Passive, subresource: false}
apiextensions.crossplane.io CompositeResourceDefinition:
  new: {want: Pending}
  established: {want: Ready, conditions: [Established=True/WatchingCompositeResource@1]}
  claim not offered yet: {want: Pending, like: established, spec: {claimNames: {kind: Database}}}
  offered: {want: Ready, like: claim not offered yet, conditions: [Offered=True/WatchingCompositeResourceClaim@1]}
  terminating: {want: Pending, conditions: [Established=False/TerminatingCompositeResource@1]}
apiextensions.crossplane.io Composition EnvironmentConfig:
  any: {want: Passive, subresource: false}
apiextensions.crossplane.io CompositionRevision:
  unchecked: {want: Passive}
  valid: {want: Ready, conditions: [ValidPipeline=True/ValidPipeline@1]}
  invalid: {want: Degraded, conditions: [ValidPipeline=False/MissingCapabilities@1]}
protection.crossplane.io Usage ClusterUsage:
  new: {want: Pending}
  available: {want: Ready, conditions: [Ready=True/Available]}
ops.crossplane.io Operation:
  new: {want: Pending}
  running: {want: Running, conditions: [Succeeded=Unknown/PipelineRunning@1, ValidPipeline=True/ValidPipeline@1]}
  retrying: {want: Degraded, like: running, conditions: [Synced=False/ReconcileError@1], status: {failures: 1}}
  done: {want: Succeeded, like: running, conditions: [Succeeded=True/PipelineSuccess@1, Synced=True/ReconcileSuccess@1]}
  failed: {want: Failed, like: done, conditions: [Succeeded=False/PipelineError@1]}
ops.crossplane.io CronOperation:
  new: {want: Pending}
  scheduling: {want: Ready, conditions: [Scheduling=True/ScheduleActive@1, Synced=True/ReconcileSuccess@1]}
  invalid: {want: Degraded, conditions: [Scheduling=False/ScheduleInvalid@1]}
# Managed and composite resources have the same conditions in every group.
s3.aws.upbound.io Bucket: &managed
  new: {want: Pending}
  creating: {want: Pending, conditions: [Ready=False/Creating, Synced=True/ReconcileSuccess@1]}
  available: {want: Ready, like: creating, conditions: [Ready=True/Available, LastAsyncOperation=True/Success], status: {atProvider: {id: logs}}}
  update failed: {want: Degraded, like: available, conditions: [Synced=False/ReconcileError@1]}
  create failed: {want: Degraded, like: creating, conditions: [LastAsyncOperation=False/AsyncCreateFailure]}
  paused: {want: Suspended, like: available, conditions: [Synced=False/ReconcilePaused@1]}
helm.crossplane.io Release: *managed
platform.example.org XDatabase: *managed
rds.aws.upbound.io Instance: &imported
  only synced: {want: Pending, says: ReadyNotReported, spec: {forProvider: {}}, conditions: [Synced=True/ReconcileSuccess@1]}
  available: {want: Ready, like: only synced, conditions: [Ready=True/Available]}
  not found: {want: Degraded, like: only synced, conditions: [Synced=False/ReconcileError@1]}
kubernetes.crossplane.io Object: *imported
aws.upbound.io ProviderConfig: &config
  unused: {want: Passive}
  used: {want: Passive, status: {users: 3}}
aws.m.upbound.io ClusterProviderConfig ProviderConfigUsage: *config
helm.crossplane.io ProviderConfig ProviderConfigUsage: *config
