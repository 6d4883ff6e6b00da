# kubernetes-sigs/cluster-api v1.12.11, in v1beta2 unless a name says v1beta1
cluster.x-k8s.io Cluster:
  new: {want: Pending}
  available:
    want: Ready
    status: {observedGeneration: 1, phase: Provisioned, initialization: {infrastructureProvisioned: true}, workers: {desiredReplicas: 2, replicas: 2, availableReplicas: 2, upToDateReplicas: 2}}
    conditions:
    - Available=True/Available@1
    - RemoteConnectionProbe=True/ProbeSucceeded@1
    - TopologyReconciled=True/ReconcileSucceeded@1
    - WorkerMachinesUpToDate=True/UpToDate@1
    - RollingOut=False/NotRollingOut@1
    - ScalingUp=False/NotScalingUp@1
    - ScalingDown=False/NotScalingDown@1
    - Remediating=False/NotRemediating@1
    - Paused=False/NotPaused@1
    - Deleting=False/NotDeleting@1
  provisioning:
    want: Pending
    like: available
    status: {phase: Provisioning}
    conditions: [Available=False/NotAvailable@1, ControlPlaneInitialized=False/NotInitialized@1, RemoteConnectionProbe=False/ProbeFailed@1]
  no control plane yet: {want: Pending, like: provisioning, status: {phase: Provisioned}}
  rolling: {want: Pending, like: available, conditions: [RollingOut=True/RollingOut@1, WorkerMachinesUpToDate=False/NotUpToDate@1]}
  scaling up: {want: Pending, like: available, conditions: [ScalingUp=True/ScalingUp@1]}
  upgrade pending: {want: Pending, like: available, conditions: [TopologyReconciled=False/ClusterUpgrading@1]}
  bad topology: {want: Degraded, like: available, conditions: [TopologyReconciled=False/ReconcileFailed@1]}
  unreachable: {want: Degraded, like: available, conditions: [Available=False/NotAvailable@1, ControlPlaneInitialized=True/Initialized@1, RemoteConnectionProbe=False/ProbeFailed@1]}
  paused: {want: Suspended, like: provisioning, spec: {paused: true}, conditions: [Paused=True/Paused@1]}
  v1beta1 ready: {want: Ready, status: {observedGeneration: 1, phase: Provisioned, controlPlaneReady: true, infrastructureReady: true}, conditions: [Ready=True]}
  v1beta1 waiting: {want: Pending, like: v1beta1 ready, status: {controlPlaneReady: false}, conditions: [{type: Ready, status: 'False', reason: WaitingForControlPlane, severity: Info}]}
  v1beta1 failed: {want: Degraded, like: v1beta1 waiting, status: {phase: Failed, failureMessage: no such network}}
cluster.x-k8s.io Machine:
  new: {want: Pending}
  running:
    want: Ready
    status: {observedGeneration: 1, phase: Running}
    conditions: [Available=True/Available@1, Ready=True/Ready@1, UpToDate=True/UpToDate@1, NodeHealthy=True/NodeHealthy@1, Updating=False/NotUpdating@1, Paused=False/NotPaused@1]
  provisioning: {want: Pending, like: running, status: {phase: Provisioning}, conditions: [Available=False/NotReady@1, Ready=False/NotReady@1, NodeHealthy=Unknown/InspectionFailed@1]}
  no node yet: {want: Pending, like: provisioning, status: {phase: Provisioned}, conditions: [NodeHealthy=False/NodeDoesNotExist@1]}
  unhealthy: {want: Degraded, like: running, conditions: [Available=False/NotReady@1, Ready=False/NotReady@1, HealthCheckSucceeded=False/UnhealthyNode@1]}
  node never came: {want: Degraded, like: no node yet, conditions: [HealthCheckSucceeded=False/NodeStartupTimeout@1]}
  paused: {want: Suspended, like: provisioning, conditions: [Paused=True/Paused@1]}
  paused while unhealthy: {want: Suspended, like: unhealthy, conditions: [Paused=True/Paused@1]}
  v1beta1 failed: {want: Degraded, status: {observedGeneration: 1, phase: Failed, failureReason: CreateError}}
cluster.x-k8s.io MachineDeployment MachineSet MachinePool: &machines
  new: {want: Pending, spec: {replicas: 3}}
  available:
    want: Ready
    like: new
    status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, availableReplicas: 3, upToDateReplicas: 3}
    conditions: [MachinesReady=True/Ready@1, MachinesUpToDate=True/UpToDate@1, ScalingUp=False/NotScalingUp@1, ScalingDown=False/NotScalingDown@1, Paused=False/NotPaused@1]
  starting: {want: Pending, like: available, status: {readyReplicas: 1, availableReplicas: 1}, conditions: [MachinesReady=False/NotReady@1]}
  rolling: {want: Pending, like: available, status: {replicas: 4, upToDateReplicas: 1}, conditions: [RollingOut=True/RollingOut@1]}
  scaling down: {want: Pending, like: available, spec: {replicas: 2}, conditions: [Available=True/Available@1, ScalingDown=True/ScalingDown@1]}
  remediating: {want: Degraded, like: starting, conditions: [Remediating=True/Remediating@1]}
  paused: {want: Suspended, like: remediating, conditions: [Paused=True/Paused@1]}
controlplane.cluster.x-k8s.io KubeadmControlPlane: *machines
cluster.x-k8s.io MachineHealthCheck:
  new: {want: Pending}
  watching: {want: Ready, status: {observedGeneration: 1, expectedMachines: 3, currentHealthy: 3}, conditions: [RemediationAllowed=True/RemediationAllowed@1]}
  one is not healthy: {want: Pending, like: watching, status: {currentHealthy: 2}}
  too many unhealthy: {want: Degraded, like: watching, status: {currentHealthy: 0}, conditions: [RemediationAllowed=False/TooManyUnhealthy@1]}
cluster.x-k8s.io ClusterClass:
  new: {want: Pending}
  ready: {want: Ready, status: {observedGeneration: 1}, conditions: [VariablesReady=True/VariablesReady@1, RefVersionsUpToDate=True/RefVersionsUpToDate@1, Paused=False/NotPaused@1]}
  broken: {want: Degraded, like: ready, conditions: [VariablesReady=False/VariableDiscoveryFailed@1]}
bootstrap.cluster.x-k8s.io KubeadmConfig:
  new: {want: Pending}
  waiting: {want: Pending, status: {observedGeneration: 1}, conditions: [Ready=False/NotReady@1, DataSecretAvailable=False/NotAvailable@1]}
  ready: {want: Ready, like: waiting, conditions: [Ready=True/Ready@1, DataSecretAvailable=True/Available@1]}
addons.cluster.x-k8s.io ClusterResourceSet:
  new: {want: Pending}
  applied: {want: Ready, status: {observedGeneration: 1}, conditions: [ResourcesApplied=True/Applied@1]}
  broken: {want: Degraded, like: applied, conditions: [ResourcesApplied=False/WrongSecretType@1]}
bootstrap.cluster.x-k8s.io KubeadmConfigTemplate: &template
  any: {want: Passive, subresource: false}
controlplane.cluster.x-k8s.io KubeadmControlPlaneTemplate: *template
infrastructure.cluster.x-k8s.io DockerMachineTemplate:
  with capacity: {want: Passive, status: {capacity: {cpu: '2'}}}
# kubernetes-sigs/cluster-api-provider-aws v2.11.1
infrastructure.cluster.x-k8s.io AWSCluster AWSMachine:
  new: {want: Pending}
  provisioning: {want: Pending, status: {ready: false}, conditions: [{type: Ready, status: 'False', reason: InstanceNotReady, severity: Warning}]}
  ready: {want: Ready, status: {ready: true, failureDomains: {a: {controlPlane: true}}}, conditions: [Ready=True]}
  broken: {want: Degraded, status: {ready: false}, conditions: [{type: Ready, status: 'False', reason: InstanceProvisionFailed, severity: Error}]}
