apiVersion: db.example.com/v1
kind: Quorum
metadata:
  name: ledger
spec:
  members: 3
---
apiVersion: v1
kind: Pod
metadata: {name: ledger-1, labels: {db.example.com/quorum: ledger}}
spec: {containers: [{name: main, image: "registry.k8s.io/pause:3.10"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: ledger-2, labels: {db.example.com/quorum: ledger}}
spec: {containers: [{name: main, image: "registry.k8s.io/pause:3.10"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: ledger-3, labels: {db.example.com/quorum: ledger}}
spec: {containers: [{name: main, image: "registry.k8s.io/pause:3.10"}]}
