# Operator Lifecycle Manager, from operator-framework/api v0.45.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# Succeeded is said of the installation. The operator lives on.
- metadata: {name: clusterserviceversion.operators.coreos.com}
  spec:
    kind: ClusterServiceVersion.operators.coreos.com
    rules:
    - when: object.status.phase == "Succeeded"
      state: Ready
      reason: InstallSucceeded
    - when: object.status.phase == "InstallReady"
      state: Pending
      reason: InstallReady

- metadata: {name: subscription.operators.coreos.com}
  spec:
    kind: Subscription.operators.coreos.com
    rules:
    - when: |-
        object.status.conditions.exists(c,
          c.type in ["ResolutionFailed", "InstallPlanFailed", "BundleUnpackFailed"] && c.status == "True")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type in ["ResolutionFailed", "InstallPlanFailed", "BundleUnpackFailed"] && c.status == "True")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type in ["ResolutionFailed", "InstallPlanFailed", "BundleUnpackFailed"] && c.status == "True")[0].message }
    - when: |-
        object.status.conditions.exists(c,
          c.type == "InstallPlanPending" && c.status == "True" && c.reason == "RequiresApproval") &&
        object.status.installedCSV != ""
      state: Ready
      reason: UpgradeAvailable
      message: ${= object.status.currentCSV } waits for approval
    - when: |-
        object.status.conditions.exists(c,
          c.type == "InstallPlanPending" && c.status == "True" && c.reason == "RequiresApproval")
      state: Suspended
      reason: RequiresApproval
      message: ${= object.status.currentCSV } waits for approval
    - when: |-
        !has(object.status.installedCSV) &&
        !object.status.conditions.exists(c,
          c.type in ["CatalogSourcesUnhealthy", "InstallPlanMissing"] && c.status == "True")
      state: Pending
      reason: NotInstalled

- metadata: {name: installplan.operators.coreos.com}
  spec:
    kind: InstallPlan.operators.coreos.com
    rules:
    - when: object.status.phase == "Failed"
      state: Failed
      reason: Failed
      message: ${= object.status.message }
    - when: object.status.phase == "RequiresApproval"
      state: Suspended
      reason: RequiresApproval

- metadata: {name: operatorgroup.operators.coreos.com}
  spec:
    kind: OperatorGroup.operators.coreos.com
    rules:
    - when: has(object.status.lastUpdated) && !has(object.status.conditions)
      state: Ready
      reason: NoStatusExpected
