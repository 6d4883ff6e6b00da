# VictoriaMetrics/operator v0.74.1
operator.victoriametrics.com VMSingle VMCluster VMAgent VMAlert VMAlertmanager VMAuth:
  new: {want: Pending}
  expanding: {want: Pending, status: {observedGeneration: 1, updateStatus: expanding}}
  operational: {want: Ready, status: {observedGeneration: 1, updateStatus: operational}}
  failed: {want: Degraded, status: {observedGeneration: 1, updateStatus: failed, reason: no such Secret}}
  paused: {want: Suspended, status: {observedGeneration: 1, updateStatus: paused}}
operator.victoriametrics.com VMRule VMServiceScrape VMPodScrape:
  applied: {want: Ready, status: {observedGeneration: 1, updateStatus: operational}, conditions: [main.vmagent.victoriametrics.com/Applied=True/ConfigParsedAndApplied@1]}
  refused: {want: Degraded, like: applied, status: {updateStatus: failed}, conditions: [main.vmagent.victoriametrics.com/Applied=False/ConfigParsedAndApplied@1]}
