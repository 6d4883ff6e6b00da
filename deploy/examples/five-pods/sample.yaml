apiVersion: kex.example.com/v1
kind: PodSet
metadata:
  name: workers
spec:
  replicas: 5
---
apiVersion: v1
kind: Pod
metadata: {name: worker-1, labels: {kex-parent-name: workers}}
spec: {containers: [{name: main, image: "registry.k8s.io/pause:3.10"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-2, labels: {kex-parent-name: workers}}
spec: {containers: [{name: main, image: "registry.k8s.io/pause:3.10"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-3, labels: {kex-parent-name: workers}}
spec: {containers: [{name: main, image: "registry.k8s.io/pause:3.10"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-4, labels: {kex-parent-name: workers}}
spec: {containers: [{name: main, image: "registry.k8s.io/pause:3.10"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-5, labels: {kex-parent-name: workers}}
spec: {containers: [{name: main, image: "registry.k8s.io/pause:3.10"}]}
