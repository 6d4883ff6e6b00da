# Prometheus alert rules. With the Prometheus Operator, `groups` is the spec of a PrometheusRule.
# Each Lease needs a scrape job of its own. BroodHasNoLeader and BroodNearMemoryLimit name the
# job brood: copy them for each other job.
groups:
- name: brood
  rules:
  - alert: BroodHasNoLeader
    expr: absent(brood_leader{job="brood"} == 1)
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: No Brood process is writing, so statuses are going stale and no declared child starts.
  - alert: BroodCannotReadKinds
    expr: max by (job) (brood_unreadable_kinds) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Brood cannot read {{ $value }} kinds. Its log names each, with the cause.
  - alert: BroodWritesFail
    expr: |
      sum by (job) (rate(brood_status_writes_total{result="failed"}[5m]))
        > sum by (job) (rate(brood_status_writes_total{result="sent"}[5m]))
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Most status writes fail. Brood's log names the parents.
  - alert: BroodIsBehind
    expr: histogram_quantile(0.99, sum by (job, le) (rate(brood_event_to_write_seconds_bucket[5m]))) > 10
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Statuses trail their children by over 10 s. Raise --workers and --kube-api-qps, or shard by namespace.
  - alert: BroodConfigurationFails
    expr: max by (job) (brood_config_faults) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: A ParentKind or HealthRule is not Ready. Run kubectl get parentkinds,healthrules.
  - alert: BroodNearMemoryLimit
    expr: process_resident_memory_bytes{job="brood"} / go_gc_gomemlimit_bytes{job="brood"} > 0.9
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Brood uses over 90% of its memory limit. Raise the limit, or shard by namespace.
# These need --parent-metrics, and a scrape that honours the label namespace.
- name: brood-parents
  rules:
  # Without the phase among its labels, it goes on firing when Degraded becomes Failed.
  # Unknown covers a broken spec, which stops a schedule and leaves it with no due time.
  # Each new round restarts the 10 minutes, so a more frequent schedule is left to the next alert.
  - alert: BroodParentIsBroken
    expr: max by (job, group, kind, namespace, name) (brood_parent_phase{phase=~"Degraded|Failed|Unknown"})
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.kind }} {{ $labels.name }} is Degraded, Failed or Unknown. Run kubectl brood why {{ $labels.kind }}/{{ $labels.name }}{{ with $labels.namespace }} -n {{ . }}{{ end }}.'
  # Set the three hours above the time that your longest round, or pass of a rotation, takes.
  # An item that has never succeeded counts from the parent's creation, however recently it was added.
  - alert: BroodParentIsOverdue
    expr: time() - min by (job, group, kind, namespace, name) (brood_parent_due_timestamp_seconds) > 3 * 3600
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.kind }} {{ $labels.name }} has work that was due over 3 hours ago and has not succeeded, or an item that has never succeeded. Run kubectl brood why {{ $labels.kind }}/{{ $labels.name }} -n {{ $labels.namespace }}.'
