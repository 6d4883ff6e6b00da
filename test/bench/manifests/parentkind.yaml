# With no childKinds, every kind is watched.
apiVersion: brood.dev/v1alpha1
kind: ParentKind
metadata: {name: batches}
spec:
  parent: {apiVersion: bench.example.com/v1, kind: Batch}
