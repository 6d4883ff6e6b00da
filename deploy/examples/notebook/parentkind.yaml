apiVersion: brood.dev/v1alpha1
kind: HealthRule
metadata:
  name: datasets
spec:
  kind: Dataset.notebooks.example.com
  rules:
  - when: object.status.mountError != ""
    state: Degraded
    reason: MountFailed
    message: "${= object.status.mountError }"
  - when: object.status.mountedAt != ""
    state: Ready
    reason: Mounted
  - state: Pending
    reason: Mounting
---
apiVersion: brood.dev/v1alpha1
kind: ParentKind
metadata:
  name: notebook
spec:
  parent: {apiVersion: notebooks.example.com/v1, kind: NotebookSession}
  label: notebooks.example.com/session
  childKinds: [StatefulSet.apps, Pod, Service, PersistentVolumeClaim, Dataset.notebooks.example.com]
  minChildren: 4  # the StatefulSet's Pod explains it, and is not counted
  statusTemplate:
    state: >-
      ${= parent.spec.hibernated ? "hibernated"
        : phase == "Ready" ? "running"
        : phase in ["Degraded", "Failed"] ? "failed"
        : "starting" }
    detail: "${= phase == 'Ready' ? null : message }"  # null removes the field
