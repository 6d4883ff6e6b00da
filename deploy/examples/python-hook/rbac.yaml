apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: brood-websites
  labels: {brood.dev/aggregate-to-brood: "true"}
rules:
- apiGroups: [web.example.com]
  resources: [websites]
  verbs: [list, watch, patch]  # patch is for the finalizer
- apiGroups: [web.example.com]
  resources: [websites/status]
  verbs: [patch]
- apiGroups: [web.example.com]
  resources: [websites/finalizers]
  verbs: [update]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [apps]
  resources: [deployments]
  verbs: [list, watch, create, patch, delete]
