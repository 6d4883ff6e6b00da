# KubeRay, from ray-project/kuberay v1.7.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: raycluster.ray.io}
  spec:
    kind: RayCluster.ray.io
    rules:
    - when: object.spec.suspend == true
      state: Suspended
      reason: PausedBySpec
      message: spec.suspend is true
    - when: |-
        object.status.conditions.exists(c,
          c.type == "HeadPodReady" && c.status == "False" && c.reason == "HeadPodNotFound")
      state: Pending
      reason: ${= object.status.conditions.filter(c, c.type == "HeadPodReady")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "HeadPodReady")[0].message }

# jobStatus is of one try, and jobDeploymentStatus of the whole.
- metadata: {name: rayjob.ray.io}
  spec:
    kind: RayJob.ray.io
    rules:
    - when: object.status.jobDeploymentStatus == "Complete" && object.status.jobStatus == "SUCCEEDED"
      state: Succeeded
      reason: Succeeded
    - when: object.status.jobDeploymentStatus in ["Complete", "Failed", "ValidationFailed"]
      state: Failed
      reason: ${= object.status.?reason.orValue("NotSucceeded") }
      message: ${= object.status.message }
    - when: object.spec.suspend == true
      state: Suspended
      reason: PausedBySpec
      message: spec.suspend is true
    - when: object.status.jobDeploymentStatus == "Retrying"
      state: Degraded
      reason: Retrying
      message: ${= object.status.message }
    - when: object.status.jobDeploymentStatus == "Running" && object.status.jobStatus != "PENDING"
      state: Running
      reason: Running
    - state: Pending
      reason: NotStarted

# Ready says only that something serves.
- metadata: {name: rayservice.ray.io}
  spec:
    kind: RayService.ray.io
    rules:
    - when: object.spec.suspend == true
      state: Suspended
      reason: PausedBySpec
      message: spec.suspend is true
    - when: |-
        object.status.activeServiceStatus.applicationStatuses.exists(a,
          object.status.activeServiceStatus.applicationStatuses[a].status in ["DEPLOY_FAILED", "UNHEALTHY"])
      state: Degraded
      reason: ApplicationUnhealthy
      message: 'an application is broken: see status.activeServiceStatus'
    - when: |-
        object.status.conditions.exists(c, c.type in ["UpgradeInProgress", "RollbackInProgress"] && c.status == "True")
      state: Pending
      reason: ${= object.status.conditions.filter(c, c.type in ["UpgradeInProgress", "RollbackInProgress"] && c.status == "True")[0].type }
    - when: |-
        object.status.activeServiceStatus.applicationStatuses.exists(a,
          object.status.activeServiceStatus.applicationStatuses[a].status != "RUNNING")
      state: Pending
      reason: ApplicationDeploying
