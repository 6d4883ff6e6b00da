# A RunHistory of format 2, and the Parent that it is for. Never change this file:
# every later release must open it whole.
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: stored}
spec:
  schedule: {cron: "0 3 * * *", timeZone: Europe/Berlin}
  defaults: {image: "busybox:1.36"}
  children:
  - {name: plan, job: {}}
  - {name: load, forEach: {expression: fromJSON(steps.plan.output)}, job: {}}
  - name: publish
    approval: true
    job:
      args:
      - '${= steps.load.instances.filter(i, has(i.output)).map(i, i.item + "=" + i.output).join() }'
      - ${= round.number }
      - ${= round.scheduledAt }
---
formatVersion: 2
schedule: {cron: "0 3 * * * (Europe/Berlin)", since: "2026-11-24T09:30:00.5Z"}
lastFailedRound: 6
approved: [publish]
requests: {start: "2026-12-01T09:00:00Z"}
rounds:
- {number: 5, scheduledAt: "2026-11-29T02:00:00Z", startedAt: "2026-11-29T02:00:00.02Z", endedAt: "2026-11-29T02:10:00Z", result: Succeeded}
- {number: 6, scheduledAt: "2026-11-30T02:00:00Z", startedAt: "2026-11-30T02:00:00.02Z", endedAt: "2026-11-30T02:05:00Z", result: Failed,
   reason: Cancelled, message: by kubectl brood cancel, cancelledAgain: true}
- {number: 7, scheduledAt: "2026-12-01T02:00:00Z", startedAt: "2026-12-01T02:00:00.02Z", timeoutFrom: "2026-12-01T02:00:00.02Z"}
runs:
- {child: plan, tries: 7, round: 7, digest: aaaaaaaaaaaaaaaa, lastSuccess: "2026-12-01T02:00:05Z", lastDuration: 4s, output: '["eu", "us"]'}
- {child: load, item: eu, tries: 8, round: 7, lastSuccess: "2026-12-01T02:03:00Z", lastFailure: "2026-11-30T02:04:00Z", lastDuration: 2m55s, output: "3"}
- {child: load, item: us, tries: 7, round: 7, lastSuccess: "2026-12-01T02:04:00Z", lastDuration: 3m55s, noOutput: Empty}
- {child: publish, tries: 5, round: 5, lastSuccess: "2026-11-29T02:10:00Z", lastDuration: 1s}
