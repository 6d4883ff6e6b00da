apiVersion: v1
kind: Namespace
metadata:
  name: brood-system
  labels:
    app.kubernetes.io/name: brood
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
