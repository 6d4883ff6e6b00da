# vmware-tanzu/velero v1.18.1
velero.io Backup Restore:
  new: {want: Pending, subresource: false}
  empty status: {want: Pending, subresource: false, status: {}}
  ready to start: {want: Pending, status: {phase: ReadyToStart}}
  in progress: {want: Running, status: {phase: InProgress, progress: {itemsBackedUp: 1, totalItems: 9}}}
  waits for plugins: {want: Running, status: {phase: WaitingForPluginOperations}}
  will fail: {want: Degraded, status: {phase: FinalizingPartiallyFailed}}
  completed: {want: Succeeded, status: {phase: Completed, warnings: 2}}
  partly failed: {want: Failed, says: 2 errors, status: {phase: PartiallyFailed, errors: 2}}
  failed: {want: Failed, says: no bucket, status: {phase: Failed, failureReason: no bucket}}
  invalid: {want: Failed, says: no location, status: {phase: FailedValidation, validationErrors: [no location]}}
velero.io PodVolumeBackup PodVolumeRestore DataUpload DataDownload:
  new: {want: Pending, subresource: false}
  accepted: {want: Pending, status: {phase: Accepted}}
  in progress: {want: Running, status: {phase: InProgress}}
  completed: {want: Succeeded, status: {phase: Completed}}
  cancelled: {want: Failed, status: {phase: Canceled}}
  failed: {want: Failed, status: {phase: Failed, message: no space}}
velero.io Schedule:
  new: {want: Pending, subresource: false}
  enabled: {want: Ready, status: {phase: Enabled}}
  invalid: {want: Degraded, status: {phase: FailedValidation, validationErrors: [bad schedule]}}
  paused from the start: {want: Suspended, subresource: false, spec: {paused: true}}
  paused: {want: Suspended, like: enabled, spec: {paused: true}}
velero.io BackupStorageLocation:
  new: {want: Pending, subresource: false}
  available: {want: Ready, status: {phase: Available}}
  unavailable: {want: Degraded, status: {phase: Unavailable, message: no bucket}}
velero.io BackupRepository:
  new: {want: Pending, subresource: false}
  ready: {want: Ready, status: {phase: Ready, recentMaintenance: [{result: Failed}, {result: Succeeded}]}}
  not ready: {want: Degraded, status: {phase: NotReady, message: wrong password}}
velero.io VolumeSnapshotLocation:
  any: {want: Passive, subresource: false}
