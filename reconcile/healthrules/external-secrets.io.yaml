# External Secrets, from external-secrets/external-secrets v2.9.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: externalsecret.external-secrets.io}
  spec:
    kind: ExternalSecret.external-secrets.io
    rules:
    - when: object.status.conditions.exists(c, c.type == "Ready" && c.status == "True" && c.reason == "SecretMissing")
      state: Pending
      reason: ${= object.status.conditions.filter(c, c.type == "Ready")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Ready")[0].message }
    # syncedResourceVersion starts with the generation. A Secret that is never refreshed does not follow edits.
    - when: |-
        object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
        !object.status.syncedResourceVersion.startsWith(string(object.metadata.generation) + "-") &&
        (
          object.spec.refreshPolicy == "OnChange" ||
          object.spec.?refreshPolicy.orValue("") != "CreatedOnce" &&
          duration(object.spec.?refreshInterval.orValue("1h")) > duration("0s"))
      state: Pending
      reason: GenerationNotObserved
      message: its controller has not yet seen the latest spec

- metadata: {name: pushsecret.external-secrets.io}
  spec:
    kind: PushSecret.external-secrets.io
    rules:
    - when: |-
        object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
        !object.status.syncedResourceVersion.startsWith(string(object.metadata.generation) + "-") &&
        duration(object.spec.?refreshInterval.orValue("1h")) > duration("0s")
      state: Pending
      reason: GenerationNotObserved
      message: its controller has not yet seen the latest spec
