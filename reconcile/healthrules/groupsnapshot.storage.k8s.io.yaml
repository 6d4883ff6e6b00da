# Volume snapshots, from kubernetes-csi/external-snapshotter v8.6.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: volumegroupsnapshotclass.groupsnapshot.storage.k8s.io}
  spec:
    kind: VolumeGroupSnapshotClass.groupsnapshot.storage.k8s.io
    rules:
    - state: Ready
      reason: NoStatusExpected
