# Crunchy Postgres, from CrunchyData/postgres-operator v6.0.3.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# Its conditions are about backups. Only status.instances tells of the database.
- metadata: {name: postgrescluster.postgres-operator.crunchydata.com}
  spec:
    kind: PostgresCluster.postgres-operator.crunchydata.com
    rules:
    - when: object.spec.shutdown == true || object.spec.paused == true
      state: Suspended
      reason: PausedBySpec
      message: spec.shutdown or spec.paused is true
    - when: |-
        object.spec.instances.exists(w,
          !object.status.?instances.orValue([]).exists(i,
            i.name == w.?name.orValue(i.name) && i.?readyReplicas.orValue(0) >= w.?replicas.orValue(1))) &&
        (
          !has(object.status.conditions) ||
          !object.status.conditions.exists(c, c.type == "PersistentVolumeResizeError" && c.status == "True"))
      state: Pending
      reason: ReplicasUnavailable
      message: not all of its instances are ready
