apiVersion: workflows.example.com/v1
kind: BackupSet
metadata:
  name: home
spec:
  items: [photos, mail]
  frequency: 1 week
  lastSuccess:
    photos: "2025-01-01T03:00:00Z"
---
apiVersion: workflows.example.com/v1
kind: BackupSet
metadata:
  name: office
spec:
  items: [accounts]
  failureCoolOff: 1h 30m
  paused: true
