apiVersion: v1
kind: ServiceAccount
metadata:
  name: brood
  labels: {app.kubernetes.io/name: brood}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: brood-lease
  labels: {app.kubernetes.io/name: brood}
rules:
# RBAC cannot limit a create by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [brood]
  verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: brood-lease
  labels: {app.kubernetes.io/name: brood}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: brood-lease}
subjects:
- {kind: ServiceAccount, name: brood}
