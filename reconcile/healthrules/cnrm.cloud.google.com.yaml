# Config Connector, from GoogleCloudPlatform/k8s-config-connector at 0196744082. A copy must name one kind in full.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: any.cnrm.cloud.google.com}
  spec:
    kind: '*.cnrm.cloud.google.com'
    rules:
    - when: object.status.conditions.exists(c, c.type == "Ready" && c.status == "False" && c.reason == "Unmanaged")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "Ready")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Ready")[0].message }
