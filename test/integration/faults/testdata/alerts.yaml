# For promtool test rules.
rule_files: [../../../../deploy/monitoring/alerts.yaml]
tests:
- name: all is well, with a standby, conflicts and a few failures
  interval: 1m
  input_series:
  - {series: 'brood_leader{job="brood",instance="a"}', values: 1+0x30}
  - {series: 'brood_leader{job="brood",instance="b"}', values: 0+0x30}
  - {series: 'brood_unreadable_kinds{job="brood"}', values: 1+0x5 0+0x24}
  - {series: 'brood_config_faults{job="brood"}', values: 1+0x5 0+0x24}
  - {series: 'brood_status_writes_total{job="brood",result="sent"}', values: 0+10x30}
  - {series: 'brood_status_writes_total{job="brood",result="failed"}', values: 0+9x30}
  - {series: 'brood_status_writes_total{job="brood",result="conflict"}', values: 0+50x30}
  - {series: 'brood_event_to_write_seconds_bucket{job="brood",le="10"}', values: 0+999x30}
  - {series: 'brood_event_to_write_seconds_bucket{job="brood",le="30"}', values: 0+1000x30}
  - {series: 'brood_event_to_write_seconds_bucket{job="brood",le="+Inf"}', values: 0+1000x30}
  - {series: 'process_resident_memory_bytes{job="brood"}', values: 89+0x30}
  - {series: 'go_gc_gomemlimit_bytes{job="brood"}', values: 100+0x30}
  - {series: 'process_resident_memory_bytes{job="other"}', values: 99+0x30}
  - {series: 'go_gc_gomemlimit_bytes{job="other"}', values: 100+0x30}
  - {series: 'brood_parent_phase{job="brood",name="shop",phase="Degraded"}', values: 1+0x8 stale}
  - {series: 'brood_parent_phase{job="brood",name="shop",phase="Ready"}', values: _x9 1+0x21}
  - {series: 'brood_parent_due_timestamp_seconds{job="brood",name="backup"}', values: -7200+0x30}
  promql_expr_test:
  - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 30m, exp_samples: []}

- name: the leader stops, and the standby does not take over
  interval: 1m
  input_series:
  - {series: 'brood_leader{job="brood",instance="a"}', values: 1+0x4 stale}
  - {series: 'brood_leader{job="brood",instance="b"}', values: 0+0x10}
  alert_rule_test:
  - {alertname: BroodHasNoLeader, eval_time: 6m}
  - alertname: BroodHasNoLeader
    eval_time: 7m
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: {summary: 'No Brood process is writing, so statuses are going stale and no declared child starts.'}

- name: everything else is wrong with the process
  interval: 1m
  input_series:
  - {series: 'brood_unreadable_kinds{job="brood",instance="a"}', values: 2+0x20}
  - {series: 'brood_unreadable_kinds{job="brood",instance="b"}', values: 2+0x20}
  - {series: 'brood_config_faults{job="brood"}', values: 1+0x20}
  - {series: 'brood_status_writes_total{job="brood",result="sent"}', values: 0+0x20}
  - {series: 'brood_status_writes_total{job="brood",result="failed"}', values: 0+1x20}
  - {series: 'brood_event_to_write_seconds_bucket{job="brood",le="10"}', values: 0+90x20}
  - {series: 'brood_event_to_write_seconds_bucket{job="brood",le="30"}', values: 0+100x20}
  - {series: 'brood_event_to_write_seconds_bucket{job="brood",le="+Inf"}', values: 0+100x20}
  - {series: 'process_resident_memory_bytes{job="brood"}', values: 91+0x20}
  - {series: 'go_gc_gomemlimit_bytes{job="brood"}', values: 100+0x20}
  alert_rule_test:
  - alertname: BroodCannotReadKinds
    eval_time: 10m
    exp_alerts:
    - exp_labels: {severity: warning, job: brood}
      exp_annotations: {summary: 'Brood cannot read 2 kinds. Its log names each, with the cause.'}
  - alertname: BroodWritesFail
    eval_time: 11m
    exp_alerts:
    - exp_labels: {severity: warning, job: brood}
      exp_annotations: {summary: Most status writes fail. Brood's log names the parents.}
  - alertname: BroodIsBehind
    eval_time: 11m
    exp_alerts:
    - exp_labels: {severity: warning, job: brood}
      exp_annotations: {summary: 'Statuses trail their children by over 10 s. Raise --workers and --kube-api-qps, or shard by namespace.'}
  - alertname: BroodConfigurationFails
    eval_time: 10m
    exp_alerts:
    - exp_labels: {severity: warning, job: brood}
      exp_annotations: {summary: 'A ParentKind or HealthRule is not Ready. Run kubectl get parentkinds,healthrules.'}
  - alertname: BroodNearMemoryLimit
    eval_time: 15m
    exp_alerts:
    - exp_labels: {severity: warning, job: brood}
      exp_annotations: {summary: 'Brood uses over 90% of its memory limit. Raise the limit, or shard by namespace.'}

- name: a parent stays broken through a change of phase and of leader, until it is deleted
  interval: 1m
  input_series:
  - {series: 'brood_parent_phase{job="brood",instance="a",group="brood.dev",kind="Parent",namespace="web",name="shop",phase="Degraded"}', values: 1+0x4 stale}
  - {series: 'brood_parent_phase{job="brood",instance="b",group="brood.dev",kind="Parent",namespace="web",name="shop",phase="Failed"}', values: _x5 1+0x5 stale}
  alert_rule_test:
  - {alertname: BroodParentIsBroken, eval_time: 9m}
  - alertname: BroodParentIsBroken
    eval_time: 10m
    exp_alerts:
    - exp_labels: {severity: warning, job: brood, group: brood.dev, kind: Parent, namespace: web, name: shop}
      exp_annotations: {summary: 'Parent shop is Degraded, Failed or Unknown. Run kubectl brood why Parent/shop -n web.'}
  - {alertname: BroodParentIsBroken, eval_time: 11m}

- name: a broken spec stops a nightly pipeline, which is then not due at all
  interval: 1m
  input_series:
  - {series: 'brood_parent_due_timestamp_seconds{job="brood",group="brood.dev",kind="Parent",namespace="ops",name="nightly"}', values: 3600+0x4 stale}
  - {series: 'brood_parent_phase{job="brood",group="brood.dev",kind="Parent",namespace="ops",name="nightly",phase="Ready"}', values: 1+0x4 stale}
  - {series: 'brood_parent_phase{job="brood",group="brood.dev",kind="Parent",namespace="ops",name="nightly",phase="Unknown"}', values: _x5 1+0x10}
  alert_rule_test:
  - {alertname: BroodParentIsBroken, eval_time: 14m}
  - alertname: BroodParentIsBroken
    eval_time: 15m
    exp_alerts:
    - exp_labels: {severity: warning, job: brood, group: brood.dev, kind: Parent, namespace: ops, name: nightly}
      exp_annotations: {summary: 'Parent nightly is Degraded, Failed or Unknown. Run kubectl brood why Parent/nightly -n ops.'}

- name: a backup is overdue until it succeeds
  interval: 1m
  input_series:
  - {series: 'brood_parent_due_timestamp_seconds{job="brood",group="brood.dev",kind="Parent",namespace="ops",name="backup"}', values: 0+0x199 86400}
  alert_rule_test:
  - {alertname: BroodParentIsOverdue, eval_time: 190m}
  - alertname: BroodParentIsOverdue
    eval_time: 191m
    exp_alerts:
    - exp_labels: {severity: warning, job: brood, group: brood.dev, kind: Parent, namespace: ops, name: backup}
      exp_annotations: {summary: 'Parent backup has work that was due over 3 hours ago and has not succeeded, or an item that has never succeeded. Run kubectl brood why Parent/backup -n ops.'}
  - {alertname: BroodParentIsOverdue, eval_time: 200m}
