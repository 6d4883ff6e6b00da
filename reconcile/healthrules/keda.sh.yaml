# KEDA, from kedacore/keda v2.20.2.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: scaledobject.keda.sh}
  spec:
    kind: ScaledObject.keda.sh
    rules: &scaledobject
    - when: |-
        object.status.conditions.exists(c,
          c.type == "Ready" && c.status == "Unknown" && c.reason == "PartialTriggerError") &&
        !object.status.conditions.exists(c, c.type == "Paused" && c.status == "True")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "Ready")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Ready")[0].message }
- metadata: {name: scaledjob.keda.sh}
  spec: {kind: ScaledJob.keda.sh, rules: *scaledobject}

- metadata: {name: triggerauthentication.keda.sh}
  spec:
    kind: TriggerAuthentication.keda.sh
    rules: &triggerauthentication
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: clustertriggerauthentication.keda.sh}
  spec: {kind: ClusterTriggerAuthentication.keda.sh, rules: *triggerauthentication}
