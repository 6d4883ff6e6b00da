# rook/rook v1.20.6
ceph.rook.io CephCluster:
  new: {want: Pending}
  creating: {want: Pending, status: {phase: Progressing, state: Creating, message: Configuring Ceph Mons}, conditions: [Progressing=True/ClusterProgressing]}
  ready: {want: Ready, status: {observedGeneration: 1, phase: Ready, state: Created, ceph: {health: HEALTH_OK, previousHealth: HEALTH_WARN}}, conditions: [Ready=True/ClusterCreated]}
  external: {want: Ready, status: {phase: Connected, state: Connected, ceph: {health: HEALTH_OK}}, conditions: [Connected=True/ClusterConnected]}
  updating: {want: Pending, like: ready, status: {phase: Progressing, state: Creating}, conditions: [Progressing=True/ClusterProgressing]}
  warning: {want: Degraded, like: ready, status: {ceph: {health: HEALTH_WARN, details: {OSD_DOWN: {severity: HEALTH_WARN, message: 1 osds down}}}}}
  error: {want: Degraded, like: ready, status: {ceph: {health: HEALTH_ERR}}}
  cannot be configured: {want: Degraded, status: {phase: Progressing, state: Error}, conditions: [Progressing=False/ClusterProgressing failed to start mons]}
ceph.rook.io CephBlockPool CephFilesystem CephFilesystemSubVolumeGroup CephObjectStore CephObjectStoreUser CephNFS CephClient:
  new: {want: Pending}
  progressing: {want: Pending, status: {phase: Progressing}}
  ready: {want: Ready, status: {observedGeneration: 1, phase: Ready, info: {failureDomain: host}}}
  failure: {want: Degraded, like: ready, status: {phase: Failure}}
  reconcile failed: {want: Degraded, like: ready, status: {phase: ReconcileFailed}}
objectbucket.io ObjectBucketClaim:
  new: {want: Pending}
  pending: {want: Pending, status: {phase: Pending}}
  bound: {want: Ready, status: {phase: Bound}}
  failed: {want: Degraded, status: {phase: Failed}}
