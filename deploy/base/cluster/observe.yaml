apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: brood
  labels: {app.kubernetes.io/name: brood}
rules:
# An object of any kind can be a child.
- apiGroups: ["*"]
  resources: ["*"]
  verbs: [list, watch]
# What is often read singly. A get on "*" would cover pods/exec and nodes/proxy too.
- apiGroups: [brood.dev]
  resources: [parents, runhistories]
  verbs: [get]
- apiGroups: [apps]
  resources: [replicasets]
  verbs: [get]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get]
# For a Lease elsewhere, whose own Role grants only the writes.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get]
- apiGroups: [brood.dev]
  resources: [healthrules/status, parentkinds/status, parents/status]
  verbs: [patch]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: brood
  labels: {app.kubernetes.io/name: brood}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: brood}
subjects:
- {kind: ServiceAccount, name: brood, namespace: brood-system}
---
# Brood also has the rights of every ClusterRole with this label.
# kubectl brood rbac prints one for a ParentKind.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: brood-extensions
  labels: {app.kubernetes.io/name: brood}
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {brood.dev/aggregate-to-brood: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: brood-extensions
  labels: {app.kubernetes.io/name: brood}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: brood-extensions}
subjects:
- {kind: ServiceAccount, name: brood, namespace: brood-system}
