apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: brood
  labels: {app.kubernetes.io/name: brood}
rules:
# To observe.
- apiGroups: [""]
  resources: [configmaps, persistentvolumeclaims, pods, services]
  verbs: [list, watch]
- apiGroups: [apps]
  resources: [daemonsets, deployments, replicasets, statefulsets]
  verbs: [list, watch]
- apiGroups: [batch]
  resources: [cronjobs, jobs]
  verbs: [list, watch]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [list, watch]
- apiGroups: [apps]
  resources: [replicasets]
  verbs: [get]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get]
- apiGroups: [brood.dev]
  resources: [parents, runhistories]
  verbs: [get, list, watch]
- apiGroups: [brood.dev]
  resources: [parents/status]
  verbs: [patch]
- apiGroups: [""]
  resources: [events]
  verbs: [list, watch, create, patch]
# For declared children.
- apiGroups: [brood.dev]
  resources: [runhistories]
  # Some clusters ask for delete of whoever changes an owner, as an adoption does.
  verbs: [create, update, delete]
- apiGroups: [brood.dev]
  resources: [parents/finalizers]
  verbs: [update]
- apiGroups: [""]
  resources: [configmaps, persistentvolumeclaims, pods, services]
  verbs: [create, patch, delete]
- apiGroups: [apps]
  resources: [deployments, statefulsets]
  verbs: [create, patch, delete]
- apiGroups: [batch]
  resources: [cronjobs, jobs]
  verbs: [create, patch, delete]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: brood
  labels: {app.kubernetes.io/name: brood}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: brood}
subjects:
- {kind: ServiceAccount, name: brood}
