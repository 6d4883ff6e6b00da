# kubernetes-csi/external-snapshotter v8.6.0
snapshot.storage.k8s.io VolumeSnapshot VolumeSnapshotContent: &snapshot
  new: {want: Pending}
  cutting: {want: Pending, status: {readyToUse: false}}
  ready: {want: Ready, status: {readyToUse: true, creationTime: '2026-01-01T00:00:00Z'}}
  broken: {want: Degraded, says: no class, status: {readyToUse: false, error: {message: there is no class}}}
groupsnapshot.storage.k8s.io VolumeGroupSnapshot VolumeGroupSnapshotContent: *snapshot
snapshot.storage.k8s.io VolumeSnapshotClass: &class
  any: {want: Passive, subresource: false}
groupsnapshot.storage.k8s.io VolumeGroupSnapshotClass: *class
