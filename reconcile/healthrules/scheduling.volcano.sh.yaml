# Volcano, from volcano-sh/apis v1.15.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: queue.scheduling.volcano.sh}
  spec:
    kind: Queue.scheduling.volcano.sh
    rules:
    - when: object.status.state == "Open"
      state: Ready
      reason: Open
    - when: object.status.state == "Closed"
      state: Suspended
      reason: Closed
