# A RunHistory of format 1, and the Parent that it is for. Never change this file:
# every later release must open it whole.
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: stored}
spec:
  defaults: {image: "busybox:1.36"}
  children:
  - {name: done, job: {}}
  - {name: broken, retries: 1, job: {}}
  - {name: after-broken, dependsOn: [broken], job: {}}
  - {name: next, dependsOn: [done], job: {}}
  - {name: backup, forEach: {items: [photos]}, repeat: {every: 5200w}, job: {}}
---
formatVersion: 1
aborted: [after-broken]
runs:
- {child: done, tries: 1, lastSuccess: "2026-12-01T02:00:00Z", lastDuration: 1m30s}
- {child: broken, tries: 2, lastFailure: "2026-12-01T02:01:00.25Z", failuresInARow: 2, lastDuration: 3s, reason: BackoffLimitExceeded, message: disk full}
- {child: backup, item: photos, tries: 7, lastSuccess: "2026-12-01T03:00:00Z", lastFailure: "2026-11-30T03:00:00Z", lastDuration: 2s}
