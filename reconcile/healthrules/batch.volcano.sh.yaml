# Volcano, from volcano-sh/apis v1.15.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: job.batch.volcano.sh}
  spec:
    kind: Job.batch.volcano.sh
    rules:
    - when: object.status.state.phase in ["Failed", "Terminated"]
      state: Failed
      reason: ${= object.status.state.phase }
      message: ${= object.status.state.message }
    - when: object.status.state.phase == "Aborted"
      state: Suspended
      reason: Aborted
      message: it can be resumed
    - when: object.status.state.phase == "Completing"
      state: Running
      reason: Completing
