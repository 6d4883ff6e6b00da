# Volume snapshots, from kubernetes-csi/external-snapshotter v8.6.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: volumesnapshotclass.snapshot.storage.k8s.io}
  spec:
    kind: VolumeSnapshotClass.snapshot.storage.k8s.io
    rules:
    - state: Ready
      reason: NoStatusExpected
