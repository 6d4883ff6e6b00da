# operator-framework/api v0.45.0
operators.coreos.com ClusterServiceVersion:
  new: {want: Pending}
  about to install: {want: Pending, status: {phase: InstallReady}}
  installing: {want: Pending, status: {phase: Installing}}
  installed: {want: Ready, status: {phase: Succeeded, reason: InstallSucceeded}}
  failed: {want: Degraded, status: {phase: Failed, reason: ComponentUnhealthy}}
operators.coreos.com Subscription:
  new: {want: Pending}
  not resolved yet: {want: Pending, conditions: [CatalogSourcesUnhealthy=False/AllCatalogSourcesHealthy]}
  installing: {want: Pending, like: not resolved yet, status: {state: UpgradePending, currentCSV: a.v1}, conditions: [InstallPlanPending=True/Installing]}
  waits for approval: {want: Suspended, like: installing, conditions: [InstallPlanPending=True/RequiresApproval]}
  installed: {want: Ready, like: not resolved yet, status: {state: AtLatestKnown, currentCSV: a.v1, installedCSV: a.v1}}
  an upgrade is on offer: {want: Ready, like: waits for approval, status: {currentCSV: a.v2, installedCSV: a.v1}}
  no such package: {want: Degraded, like: not resolved yet, conditions: [ResolutionFailed=True/ConstraintsNotSatisfiable]}
  cannot be resolved: {want: Degraded, like: installed, conditions: [ResolutionFailed=True/ConstraintsNotSatisfiable]}
operators.coreos.com InstallPlan:
  waits for approval: {want: Suspended, status: {phase: RequiresApproval}}
  installing: {want: Pending, status: {phase: Installing}}
  complete: {want: Succeeded, status: {phase: Complete}, conditions: [Installed=True]}
  failed: {want: Failed, status: {phase: Failed}, conditions: [Installed=False/InstallComponentFailed]}
operators.coreos.com CatalogSource:
  new: {want: Pending}
  connecting: {want: Pending, status: {connectionState: {lastObservedState: CONNECTING}}}
  ready: {want: Ready, status: {connectionState: {lastObservedState: READY}}}
  unreachable: {want: Degraded, status: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}}
operators.coreos.com OperatorGroup:
  new: {want: Pending}
  resolved: {want: Passive, status: {namespaces: [shop], lastUpdated: '2026-01-01T00:00:00Z'}}
