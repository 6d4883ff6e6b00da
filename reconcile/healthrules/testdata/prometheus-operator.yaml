# prometheus-operator/prometheus-operator v0.93.0
monitoring.coreos.com Prometheus PrometheusAgent Alertmanager ThanosRuler:
  new: {want: Pending}
  available:
    want: Ready
    spec: {replicas: 2}
    status: {paused: false, replicas: 2, updatedReplicas: 2, availableReplicas: 2, unavailableReplicas: 0}
    conditions: [Available=True@1, Reconciled=True@1]
  selects nothing: {want: Ready, like: available, conditions: [Reconciled=True/NoSelectedResources@1]}
  no StatefulSet yet: {want: Pending, like: available, status: {replicas: 0, updatedReplicas: 0, availableReplicas: 0}, conditions: [Available=False/StatefulSetNotFound@1]}
  starting: {want: Pending, like: available, status: {availableReplicas: 0}, conditions: [Available=False/NoPodReady@1]}
  rolling: {want: Pending, like: available, status: {availableReplicas: 1, updatedReplicas: 1}, conditions: [Available=Degraded/SomePodsNotReady@1]}
  between two Pods: {want: Pending, like: available, status: {updatedReplicas: 1}}
  broken: {want: Degraded, like: rolling, conditions: [Reconciled=False/ReconciliationFailed@1]}
  paused: {want: Suspended, like: rolling, spec: {paused: true}}
monitoring.coreos.com ServiceMonitor PodMonitor Probe ScrapeConfig PrometheusRule AlertmanagerConfig:
  no status: {want: Passive}
  no longer selected: {want: Passive, status: {bindings: []}}
  accepted: {want: Ready, status: {bindings: [{name: main, conditions: [Accepted=True@1]}]}}
  refused: {want: Degraded, status: {bindings: [{name: main, conditions: [Accepted=False/InvalidConfiguration@1]}]}}
