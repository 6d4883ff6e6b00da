# cloudnative-pg/cloudnative-pg v1.30.0
postgresql.cnpg.io Cluster:
  new: {want: Pending, spec: {instances: 3}}
  first primary: {want: Pending, like: new, status: {phase: Setting up primary, instances: 1}, conditions: [Ready=False/ClusterIsNotReady, ConsistentSystemID=False/NotFound]}
  healthy:
    want: Ready
    like: new
    status: {phase: Cluster in healthy state, instances: 3, readyInstances: 3}
    conditions: [Ready=True/ClusterIsReady, ConsistentSystemID=True/Unique, ContinuousArchiving=True/ContinuousArchivingSuccess]
  during a backup: {want: Ready, like: healthy, conditions: [LastBackupSucceeded=False/BackupStarted]}
  scaled up: {want: Pending, like: healthy, spec: {instances: 4}}
  upgrading: {want: Pending, like: healthy, status: {phase: Upgrading cluster}, conditions: [Ready=False/ClusterIsNotReady]}
  restarting: {want: Pending, like: upgrading, status: {phase: Primary instance is being restarted without a switchover}}
  failing over: {want: Degraded, like: upgrading, status: {phase: Failing over}}
  archiving fails: {want: Degraded, like: healthy, conditions: [ContinuousArchiving=False/ContinuousArchivingFailing]}
  archiving fails during a backup: {want: Degraded, like: archiving fails, conditions: [LastBackupSucceeded=False/BackupStarted]}
  backup failed: {want: Degraded, like: healthy, conditions: [LastBackupSucceeded=False/LastBackupFailed]}
  unrecoverable: {want: Degraded, like: upgrading, status: {phase: Cluster is unrecoverable and needs manual intervention}}
  no plugin: {want: Degraded, like: upgrading, status: {phase: Cluster cannot proceed to reconciliation due to an unknown plugin being required}}
  waits for a switchover: {want: Suspended, like: upgrading, status: {phase: Waiting for user action}}
  hibernated: {want: Suspended, like: archiving fails, metadata: {annotations: {cnpg.io/hibernation: 'on'}}}
  woken: {want: Ready, like: healthy, metadata: {annotations: {cnpg.io/hibernation: 'off'}}}
  fenced: {want: Suspended, like: healthy, metadata: {annotations: {cnpg.io/fencedInstances: '["*"]'}}}
  not reconciled: {want: Suspended, like: healthy, metadata: {annotations: {cnpg.io/reconciliationLoop: disabled}}}
postgresql.cnpg.io Backup:
  new: {want: Pending}
  started: {want: Running, status: {phase: started}}
  running: {want: Running, status: {phase: running}}
  completed: {want: Succeeded, status: {phase: completed}}
  archiving fails: {want: Degraded, status: {phase: walArchivingFailing}}
  failed: {want: Failed, says: no bucket, status: {phase: failed, error: no bucket}}
postgresql.cnpg.io ScheduledBackup:
  new: {want: Pending}
  not yet due: {want: Ready, status: {lastCheckTime: '2026-01-01T00:00:00Z'}}
  invalid: {want: Degraded, like: not yet due, status: {error: bad schedule}}
  suspended: {want: Suspended, like: not yet due, spec: {suspend: true}}
postgresql.cnpg.io Pooler:
  new: {want: Pending, spec: {instances: 2}}
  active: {want: Ready, like: new, status: {phase: active, instances: 2}}
  with no phase: {want: Ready, like: new, status: {instances: 2}}
  scaling: {want: Pending, like: active, status: {instances: 1}}
  no cluster yet: {want: Pending, like: new, status: {phase: inactive, phaseReason: no such Cluster}}
  failed: {want: Degraded, like: active, status: {phase: failed}}
  paused: {want: Suspended, like: active, status: {phase: paused}}
postgresql.cnpg.io Database DatabaseRole Publication Subscription:
  new: {want: Pending}
  applied: {want: Ready, status: {applied: true, observedGeneration: 1}}
  refused: {want: Degraded, says: no role, status: {applied: false, message: there is no role app}}
postgresql.cnpg.io ImageCatalog ClusterImageCatalog:
  any: {want: Passive, subresource: false}
