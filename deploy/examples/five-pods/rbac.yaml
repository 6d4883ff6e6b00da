apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: brood-five-pods
  labels: {brood.dev/aggregate-to-brood: "true"}
rules:
- apiGroups: [kex.example.com]
  resources: [podsets]
  verbs: [list, watch]
- apiGroups: [kex.example.com]
  resources: [podsets/status]
  verbs: [patch]
