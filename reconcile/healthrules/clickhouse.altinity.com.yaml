# The Altinity operator for ClickHouse, from Altinity/clickhouse-operator release-0.25.6.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# Completed is said of the last reconciliation. The installation lives on.
- metadata: {name: clickhouseinstallation.clickhouse.altinity.com}
  spec:
    kind: ClickHouseInstallation.clickhouse.altinity.com
    rules:
    - when: |-
        string(object.spec.stop).matches("^(?i)(yes|true|on|1)$") ||
        string(object.spec.suspend).matches("^(?i)(yes|true|on|1)$")
      state: Suspended
      reason: PausedBySpec
      message: spec.stop or spec.suspend is set
    - when: object.status.status == "Completed"
      state: Ready
      reason: Completed
