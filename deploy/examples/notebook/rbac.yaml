apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: brood-notebook
  labels: {brood.dev/aggregate-to-brood: "true"}
rules:
- apiGroups: [notebooks.example.com]
  resources: [notebooksessions, datasets]
  verbs: [list, watch]
- apiGroups: [notebooks.example.com]
  resources: [notebooksessions/status]
  verbs: [patch]
