# grafana/grafana-operator v5.24.0
grafana.integreatly.org Grafana:
  new: {want: Pending}
  complete: {want: Ready, status: {stage: complete, stageStatus: success}, conditions: [GrafanaReady=True/GrafanaReady@1]}
  complete with no conditions: {want: Ready, status: {stage: complete, stageStatus: success}}
  in progress: {want: Pending, status: {stage: ingress, stageStatus: in progress, lastMessage: ingress is not ready yet}}
  failed: {want: Degraded, status: {stage: deployment, stageStatus: failed, lastMessage: no such Secret}}
  suspended: {want: Suspended, like: complete, spec: {suspend: true}}
grafana.integreatly.org GrafanaDashboard GrafanaDatasource GrafanaFolder GrafanaAlertRuleGroup GrafanaContactPoint GrafanaNotificationPolicy GrafanaLibraryPanel:
  new: {want: Pending}
  applied: {want: Ready, conditions: [DashboardSynchronized=True/ApplySuccessful@1]}
  refused: {want: Degraded, conditions: [DashboardSynchronized=False/ApplyFailed@1]}
  invalid: {want: Degraded, conditions: [InvalidSpec=True/InvalidModelResolution@1]}
  no instance: {want: Degraded, status: {NoMatchingInstances: true}, conditions: [NoMatchingInstance=True/EmptyAPIReply@1]}
  suspended: {want: Suspended, conditions: [Suspended=True/ApplySuspended@1]}
grafana.integreatly.org GrafanaAlertRuleGroup:
  folder gone: {want: Degraded, conditions: [AlertGroupSynchronized=True/ApplySuccessful@1, NoMatchingFolder=True/NotFound@1]}
grafana.integreatly.org GrafanaNotificationPolicyRoute:
  any: {want: Passive}
