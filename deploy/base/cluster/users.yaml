apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: brood-view
  labels:
    app.kubernetes.io/name: brood
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [brood.dev]
  resources: [parents, runhistories]
  verbs: [get, list, watch]
---
# Whoever may write a Parent may run Pods in its namespace, as edit already can.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: brood-edit
  labels:
    app.kubernetes.io/name: brood
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [brood.dev]
  resources: [parents]
  verbs: [create, update, patch, delete, deletecollection]
# kubectl brood retry leaves its request in the history.
- apiGroups: [brood.dev]
  resources: [runhistories]
  verbs: [update]
