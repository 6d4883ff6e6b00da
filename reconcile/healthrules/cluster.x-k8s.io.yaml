# Cluster API, from kubernetes-sigs/cluster-api v1.12.11.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: cluster.cluster.x-k8s.io}
  spec:
    kind: Cluster.cluster.x-k8s.io
    rules:
    - when: object.status.conditions.exists(c, c.type == "Paused" && c.status == "True") || object.spec.paused == true
      state: Suspended
      reason: Paused
    - when: |-
        object.status.conditions.exists(c,
          c.type == "TopologyReconciled" && c.status == "False" && c.reason == "ReconcileFailed")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "TopologyReconciled")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "TopologyReconciled")[0].message }
    # Until its control plane is up, every probe of it fails.
    - when: |-
        object.status.conditions.exists(c,
          c.type == "ControlPlaneInitialized" && c.status == "False" && c.reason == "NotInitialized")
      state: Pending
      reason: NotInitialized
      message: its control plane has not started yet
    - when: |-
        object.status.conditions.exists(c, c.type == "Available" && c.status == "True") &&
        object.status.conditions.exists(c, c.type == "TopologyReconciled" && c.status == "False")
      state: Pending
      reason: ${= object.status.conditions.filter(c, c.type == "TopologyReconciled")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "TopologyReconciled")[0].message }

- metadata: {name: machine.cluster.x-k8s.io}
  spec:
    kind: Machine.cluster.x-k8s.io
    rules:
    - when: object.status.conditions.exists(c, c.type == "Paused" && c.status == "True") || object.spec.paused == true
      state: Suspended
      reason: Paused
    - when: object.status.conditions.exists(c, c.type == "HealthCheckSucceeded" && c.status == "False")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "HealthCheckSucceeded")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "HealthCheckSucceeded")[0].message }
    - when: |-
        object.status.phase in ["Pending", "Provisioning", "Provisioned"] &&
        object.status.conditions.exists(c,
          c.type == "NodeHealthy" && c.status == "False" && c.reason == "NodeDoesNotExist")
      state: Pending
      reason: ${= object.status.phase }
      message: its Node has not joined yet

- metadata: {name: machinedeployment.cluster.x-k8s.io}
  spec:
    kind: MachineDeployment.cluster.x-k8s.io
    rules: &machinedeployment
    - when: object.status.conditions.exists(c, c.type == "Paused" && c.status == "True") || object.spec.paused == true
      state: Suspended
      reason: Paused
    - when: object.status.conditions.exists(c, c.type == "Remediating" && c.status == "True")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "Remediating")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Remediating")[0].message }
- metadata: {name: machineset.cluster.x-k8s.io}
  spec: {kind: MachineSet.cluster.x-k8s.io, rules: *machinedeployment}
- metadata: {name: machinepool.cluster.x-k8s.io}
  spec: {kind: MachinePool.cluster.x-k8s.io, rules: *machinedeployment}

# The templates of every bootstrap and infrastructure provider. A copy must name one kind in full.
- metadata: {name: any-template.cluster.x-k8s.io}
  spec:
    kind: '*Template.*.cluster.x-k8s.io'
    rules:
    - state: Ready
      reason: NoStatusExpected
