# argoproj/argo-cd at 37ee0097cf, pkg/apis/application only
argoproj.io Application:
  new: {want: Pending, says: NoStatus, subresource: false}
  healthy:
    want: Ready
    spec: {source: {targetRevision: v1}}
    status: {health: {status: Healthy}, sync: {status: Synced, comparedTo: {source: {targetRevision: v1}}}, operationState: {phase: Succeeded}}
  with a warning: {want: Ready, like: healthy, conditions: [{type: OrphanedResourceWarning, message: 2 orphans}]}
  edited: {want: Pending, like: healthy, spec: {source: {targetRevision: v2}}}
  one of its sources edited:
    want: Pending
    spec: {sources: [{targetRevision: v1}, {targetRevision: v3}]}
    status: {health: {status: Healthy}, sync: {status: Synced, comparedTo: {sources: [{targetRevision: v1}, {targetRevision: v2}]}}}
  sync asked for: {want: Pending, like: healthy, object: {operation: {sync: {}}}}
  syncing: {want: Pending, like: healthy, status: {operationState: {phase: Running}}}
  out of sync: {want: Pending, like: healthy, status: {sync: {status: OutOfSync}}}
  progressing: {want: Pending, like: healthy, status: {health: {status: Progressing}}}
  missing: {want: Pending, like: out of sync, status: {health: {status: Missing}}}
  degraded: {want: Degraded, like: healthy, status: {health: {status: Degraded}}}
  sync failed: {want: Degraded, says: hook, like: healthy, status: {operationState: {phase: Failed, message: a hook failed}}}
  no repository: {want: Degraded, says: no such, like: healthy, status: {sync: {status: Unknown}}, conditions: [{type: ComparisonError, message: no such repository}]}
  suspended: {want: Suspended, like: healthy, status: {health: {status: Suspended}}}
argoproj.io ApplicationSet:
  new: {want: Pending}
  generated: {want: Ready, conditions: [ErrorOccurred=False/ApplicationSetUpToDate, ParametersGenerated=True/ParametersGenerated, ResourcesUpToDate=True/ApplicationSetUpToDate]}
  rolling: {want: Pending, like: generated, conditions: [RolloutProgressing=True/ApplicationSetModified]}
  rolled out: {want: Ready, like: generated, conditions: [RolloutProgressing=False/ApplicationSetRolloutComplete]}
  broken: {want: Degraded, like: generated, conditions: [ErrorOccurred=True/RenderTemplateParamsError, ResourcesUpToDate=False/ErrorOccurred]}
argoproj.io AppProject:
  plain: {want: Passive, subresource: false}
  with tokens: {want: Passive, subresource: false, status: {jwtTokensByRole: {ci: {}}}}
