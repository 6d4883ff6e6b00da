apiVersion: apps/v1
kind: Deployment
metadata:
  name: website-hook
spec:
  selector:
    matchLabels: {app: website-hook}
  template:
    metadata:
      labels: {app: website-hook}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 65534}
      containers:
      - name: hook
        image: python:3.13-alpine
        command: [python3, /hook/hook.py, 0.0.0.0, "8080"]
        volumeMounts: [{name: hook, mountPath: /hook}]
      volumes:
      - name: hook
        configMap: {name: website-hook}
---
apiVersion: v1
kind: Service
metadata:
  name: website-hook
spec:
  selector: {app: website-hook}
  ports: [{port: 8080}]
