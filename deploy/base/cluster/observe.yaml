apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: brood
  labels: {app.kubernetes.io/name: brood}
rules:
# An object of any kind can be a child.
- apiGroups: ["*"]
  resources: ["*"]
  verbs: [get, list, watch]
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
