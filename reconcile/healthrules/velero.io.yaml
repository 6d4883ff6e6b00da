# Velero, from vmware-tanzu/velero v1.18.1. Its kinds have a status, but no status subresource.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: backup.velero.io}
  spec:
    kind: Backup.velero.io
    rules: &backup
    - when: object.status.phase == "Completed"
      state: Succeeded
      reason: Completed
    - when: object.status.phase == "PartiallyFailed"
      state: Failed
      reason: PartiallyFailed
      message: it ended with ${= object.status.errors } errors
    - when: object.status.phase in ["Failed", "FailedValidation"]
      state: Failed
      reason: ${= object.status.phase }
      message: '${= has(object.status.validationErrors) ? object.status.validationErrors[0] : object.status.failureReason }'
    - when: object.status.phase.endsWith("PartiallyFailed")
      state: Degraded
      reason: ${= object.status.phase }
    - when: object.status.phase in ["InProgress", "WaitingForPluginOperations", "Finalizing"]
      state: Running
      reason: ${= object.status.phase }
    - state: Pending
      reason: ${= object.?status.?phase.orValue("New") }
- metadata: {name: restore.velero.io}
  spec: {kind: Restore.velero.io, rules: *backup}

- metadata: {name: podvolumebackup.velero.io}
  spec:
    kind: PodVolumeBackup.velero.io
    rules: &podvolumebackup
    - when: object.status.phase == "Completed"
      state: Succeeded
      reason: Completed
    - when: object.status.phase in ["Failed", "Canceled"]
      state: Failed
      reason: ${= object.status.phase }
      message: ${= object.status.message }
    - when: object.status.phase == "InProgress"
      state: Running
      reason: InProgress
    - state: Pending
      reason: ${= object.?status.?phase.orValue("New") }
- metadata: {name: podvolumerestore.velero.io}
  spec: {kind: PodVolumeRestore.velero.io, rules: *podvolumebackup}
- metadata: {name: dataupload.velero.io}
  spec: {kind: DataUpload.velero.io, rules: *podvolumebackup}
- metadata: {name: datadownload.velero.io}
  spec: {kind: DataDownload.velero.io, rules: *podvolumebackup}

- metadata: {name: schedule.velero.io}
  spec:
    kind: Schedule.velero.io
    rules:
    - when: object.spec.paused == true
      state: Suspended
      reason: PausedBySpec
      message: spec.paused is true
    - when: '!has(object.status)'
      state: Pending
      reason: NoStatus
      message: its controller has not reported yet

- metadata: {name: backupstoragelocation.velero.io}
  spec:
    kind: BackupStorageLocation.velero.io
    rules: &backupstoragelocation
    - when: '!has(object.status)'
      state: Pending
      reason: NoStatus
      message: its controller has not reported yet
    - when: object.status.phase in ["Available", "Ready"]
      state: Ready
      reason: ${= object.status.phase }
    - when: object.status.phase in ["Unavailable", "NotReady"]
      state: Degraded
      reason: ${= object.status.phase }
      message: ${= object.status.message }
- metadata: {name: backuprepository.velero.io}
  spec: {kind: BackupRepository.velero.io, rules: *backupstoragelocation}

- metadata: {name: volumesnapshotlocation.velero.io}
  spec:
    kind: VolumeSnapshotLocation.velero.io
    rules:
    - state: Ready
      reason: NoStatusExpected
