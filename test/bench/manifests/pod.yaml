# An ordinary Pod: about 4 KB as served, with its status and managed fields.
apiVersion: v1
kind: Pod
metadata:
  name: model
  labels: {app.kubernetes.io/name: worker, app.kubernetes.io/version: 1.4.2}
spec:
  nodeName: node-17
  restartPolicy: Never
  containers:
  - name: main
    image: registry.example.com/batch/worker:1.4.2
    args: [--input=/data/in, --output=/data/out]
    env:
    - {name: STAGE, value: production}
    - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
    resources:
      requests: {cpu: 100m, memory: 128Mi}
      limits: {memory: 256Mi}
    volumeMounts:
    - {name: data, mountPath: /data}
  volumes:
  - {name: data, emptyDir: {}}
