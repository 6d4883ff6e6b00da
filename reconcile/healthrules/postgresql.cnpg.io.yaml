# CloudNativePG, from cloudnative-pg/cloudnative-pg v1.30.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: cluster.postgresql.cnpg.io}
  spec:
    kind: Cluster.postgresql.cnpg.io
    rules:
    - when: object.metadata.annotations["cnpg.io/hibernation"] == "on"
      state: Suspended
      reason: Hibernated
      message: it has the annotation cnpg.io/hibernation
    - when: object.metadata.annotations["cnpg.io/reconciliationLoop"] == "disabled"
      state: Suspended
      reason: PausedByAnnotation
      message: it has the annotation cnpg.io/reconciliationLoop
    - when: object.metadata.annotations["cnpg.io/fencedInstances"].contains("*")
      state: Suspended
      reason: Fenced
      message: all its instances are fenced
    - when: object.status.phase == "Waiting for user action"
      state: Suspended
      reason: WaitingForUser
      message: ${= object.status.phaseReason }
    - when: object.status.phase == "Failing over"
      state: Degraded
      reason: FailingOver
      message: ${= object.status.phaseReason }
    - when: object.status.conditions.exists(c, c.type == "ContinuousArchiving" && c.status == "False")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "ContinuousArchiving")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "ContinuousArchiving")[0].message }
    # LastBackupSucceeded is false while a backup runs.
    - when: |-
        object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
        object.status.readyInstances == object.spec.instances &&
        object.status.conditions.exists(c,
          c.type == "LastBackupSucceeded" && c.status == "False" && c.reason == "BackupStarted")
      state: Ready
      reason: ClusterIsReady

- metadata: {name: backup.postgresql.cnpg.io}
  spec:
    kind: Backup.postgresql.cnpg.io
    rules:
    - when: object.status.phase == "failed"
      state: Failed
      reason: Failed
      message: ${= object.status.error }
    - when: object.status.phase in ["started", "running", "finalizing"]
      state: Running
      reason: Running

- metadata: {name: scheduledbackup.postgresql.cnpg.io}
  spec:
    kind: ScheduledBackup.postgresql.cnpg.io
    rules:
    - when: has(object.status.lastCheckTime) && !has(object.status.error) && !object.?spec.?suspend.orValue(false)
      state: Ready
      reason: Scheduled

# It counts its Pods, ready or not, and before v1.30 has no phase.
- metadata: {name: pooler.postgresql.cnpg.io}
  spec:
    kind: Pooler.postgresql.cnpg.io
    rules:
    - when: object.status.phase == "inactive"
      state: Pending
      reason: Inactive
      message: ${= object.status.phaseReason }
    - when: |-
        object.status.?phase.orValue("active") == "active" &&
        object.status.?instances.orValue(0) != object.spec.instances
      state: Pending
      reason: Scaling
      message: it has ${= object.status.?instances.orValue(0) } of ${= object.spec.instances } instances
    - when: '!has(object.status.phase) && object.status.instances == object.spec.instances'
      state: Ready
      reason: InstancesCreated

- metadata: {name: database.postgresql.cnpg.io}
  spec:
    kind: Database.postgresql.cnpg.io
    rules: &database
    - when: '!object.status.applied && has(object.status.message)'
      state: Degraded
      reason: NotApplied
      message: ${= object.status.message }
- metadata: {name: databaserole.postgresql.cnpg.io}
  spec: {kind: DatabaseRole.postgresql.cnpg.io, rules: *database}
- metadata: {name: publication.postgresql.cnpg.io}
  spec: {kind: Publication.postgresql.cnpg.io, rules: *database}
- metadata: {name: subscription.postgresql.cnpg.io}
  spec: {kind: Subscription.postgresql.cnpg.io, rules: *database}

- metadata: {name: imagecatalog.postgresql.cnpg.io}
  spec:
    kind: ImageCatalog.postgresql.cnpg.io
    rules: &imagecatalog
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: clusterimagecatalog.postgresql.cnpg.io}
  spec: {kind: ClusterImageCatalog.postgresql.cnpg.io, rules: *imagecatalog}
