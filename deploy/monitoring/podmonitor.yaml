# Has the Prometheus Operator scrape Brood. Add the labels that your Prometheus' podMonitorSelector asks for.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: brood, namespace: brood-system}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: brood}
  # The job is brood, or with the chart, the release's name. So each shard is a job of its own.
  jobLabel: app.kubernetes.io/instance
  podMetricsEndpoints:
  - port: metrics
    honorLabels: true # or the label namespace would be Brood's own, and not the parent's
