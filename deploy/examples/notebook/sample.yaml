apiVersion: notebooks.example.com/v1
kind: NotebookSession
metadata:
  name: analysis
---
# Your operator makes the rest, and scales the StatefulSet to 0 to hibernate.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: analysis
  labels: {notebooks.example.com/session: analysis}
spec:
  serviceName: analysis
  selector:
    matchLabels: {notebooks.example.com/session: analysis}
  template:
    metadata:
      labels: {notebooks.example.com/session: analysis}
    spec:
      initContainers:
      - name: clone
        image: busybox:1.37
        command: ["true"]
      containers:
      - name: proxy
        image: registry.k8s.io/pause:3.10
      - name: notebook
        image: registry.k8s.io/pause:3.10
        volumeMounts: [{name: home, mountPath: /home}]
      volumes:
      - name: home
        persistentVolumeClaim: {claimName: analysis}
---
apiVersion: v1
kind: Service
metadata:
  name: analysis
  labels: {notebooks.example.com/session: analysis}
spec:
  selector: {notebooks.example.com/session: analysis}
  ports: [{port: 8888}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: analysis
  labels: {notebooks.example.com/session: analysis}
spec:
  rules:
  - host: notebooks.example.com
    http:
      paths:
      - path: /analysis
        pathType: Prefix
        backend: {service: {name: analysis, port: {number: 8888}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: analysis
  labels: {notebooks.example.com/session: analysis}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: notebooks.example.com/v1
kind: Dataset
metadata:
  name: analysis
  labels: {notebooks.example.com/session: analysis}
spec:
  bucket: measurements
