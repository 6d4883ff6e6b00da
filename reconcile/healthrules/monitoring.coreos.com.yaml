# The Prometheus operator, from prometheus-operator/prometheus-operator v0.93.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: prometheus.monitoring.coreos.com}
  spec:
    kind: Prometheus.monitoring.coreos.com
    rules: &prometheus
    - when: object.spec.paused == true
      state: Suspended
      reason: PausedBySpec
      message: spec.paused is true
    - when: object.status.conditions.exists(c, c.type == "Reconciled" && c.status == "False")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "Reconciled")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Reconciled")[0].message }
    # Available is False at every start, and Degraded in every rollout.
    - when: object.status.conditions.exists(c, c.type == "Available" && c.status in ["False", "Degraded"])
      state: Pending
      reason: ${= object.status.conditions.filter(c, c.type == "Available")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Available")[0].message }
- metadata: {name: prometheusagent.monitoring.coreos.com}
  spec: {kind: PrometheusAgent.monitoring.coreos.com, rules: *prometheus}
- metadata: {name: alertmanager.monitoring.coreos.com}
  spec: {kind: Alertmanager.monitoring.coreos.com, rules: *prometheus}
- metadata: {name: thanosruler.monitoring.coreos.com}
  spec: {kind: ThanosRuler.monitoring.coreos.com, rules: *prometheus}

# These get a status only behind a feature gate.
- metadata: {name: servicemonitor.monitoring.coreos.com}
  spec:
    kind: ServiceMonitor.monitoring.coreos.com
    rules: &servicemonitor
    - when: size(object.?status.?bindings.orValue([])) == 0
      state: Ready
      reason: NoStatusExpected
- metadata: {name: podmonitor.monitoring.coreos.com}
  spec: {kind: PodMonitor.monitoring.coreos.com, rules: *servicemonitor}
- metadata: {name: probe.monitoring.coreos.com}
  spec: {kind: Probe.monitoring.coreos.com, rules: *servicemonitor}
- metadata: {name: scrapeconfig.monitoring.coreos.com}
  spec: {kind: ScrapeConfig.monitoring.coreos.com, rules: *servicemonitor}
- metadata: {name: prometheusrule.monitoring.coreos.com}
  spec: {kind: PrometheusRule.monitoring.coreos.com, rules: *servicemonitor}
- metadata: {name: alertmanagerconfig.monitoring.coreos.com}
  spec: {kind: AlertmanagerConfig.monitoring.coreos.com, rules: *servicemonitor}
