# CrunchyData/postgres-operator v6.0.3
postgres-operator.crunchydata.com PostgresCluster:
  new: {want: Pending, spec: {instances: [{name: a, replicas: 2}]}}
  ready:
    want: Ready
    like: new
    status: {observedGeneration: 1, instances: [{name: a, replicas: 2, readyReplicas: 2, updatedReplicas: 2}]}
    conditions: [PGBackRestReplicaRepoReady=True/StanzaCreated@1, PGBackRestReplicaCreate=True/RepoBackupComplete@1]
  ready with no backups: {want: Ready, like: new, status: {observedGeneration: 1, instances: [{name: a, replicas: 2, readyReplicas: 2, updatedReplicas: 2}]}}
  starting: {want: Pending, like: ready, status: {instances: [{name: a, replicas: 2, updatedReplicas: 2}]}}
  rolling: {want: Pending, like: ready, status: {instances: [{name: a, replicas: 2, readyReplicas: 2, updatedReplicas: 1}]}}
  scaling: {want: Pending, like: ready, spec: {instances: [{name: a, replicas: 3}]}}
  cannot resize: {want: Degraded, like: ready, conditions: [PersistentVolumeResizeError=True@1]}
  shut down: {want: Suspended, like: starting, spec: {shutdown: true}}
  paused: {want: Suspended, like: ready, spec: {paused: true}}
