apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: brood-image-processing
  labels: {brood.dev/aggregate-to-brood: "true"}
rules:
- apiGroups: [images.example.com]
  resources: [imageprocessingjobs]
  verbs: [list, watch]
- apiGroups: [images.example.com]
  resources: [imageprocessingjobs/status]
  verbs: [patch]
