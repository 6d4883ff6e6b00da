# The Grafana operator, from grafana/grafana-operator v5.24.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# The policy that takes it in reports for it.
- metadata: {name: grafananotificationpolicyroute.grafana.integreatly.org}
  spec:
    kind: GrafanaNotificationPolicyRoute.grafana.integreatly.org
    rules:
    - when: '!has(object.status) || !has(object.status.conditions)'
      state: Ready
      reason: NoStatusExpected
