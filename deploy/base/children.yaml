# What declared children need. The observe-only overlay leaves this out.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: brood-children
  labels: {app.kubernetes.io/name: brood}
rules:
- apiGroups: [brood.dev]
  resources: [runhistories]
  # Some clusters ask for delete of whoever changes an owner, as an adoption does.
  verbs: [create, update, delete]
# Some clusters ask this of whoever names a Parent as an object's controller.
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
kind: ClusterRoleBinding
metadata:
  name: brood-children
  labels: {app.kubernetes.io/name: brood}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: brood-children}
subjects:
- {kind: ServiceAccount, name: brood, namespace: brood-system}
