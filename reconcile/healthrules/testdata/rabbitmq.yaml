# rabbitmq/cluster-operator v2.22.3, rabbitmq/messaging-topology-operator v1.20.1
rabbitmq.com RabbitmqCluster:
  new: {want: Pending}
  no StatefulSet yet:
    want: Pending
    conditions: [AllReplicasReady=Unknown/MissingStatefulSet, ClusterAvailable=Unknown/CouldNotRetrieveEndpoints, NoWarnings=Unknown/MissingStatefulSet, ReconcileSuccess=Unknown/Initialising]
  ready:
    want: Ready
    status: {observedGeneration: 1, quorumStatus: ok}
    conditions: [AllReplicasReady=True/AllPodsAreReady, ClusterAvailable=True/AtLeastOneEndpointAvailable, NoWarnings=True/NoWarnings, ReconcileSuccess=True/Success]
  starting: {want: Pending, like: ready, status: {quorumStatus: unavailable}, conditions: [AllReplicasReady=False/NotAllPodsReady, ClusterAvailable=False/NoEndpointsAvailable]}
  rolling: {want: Pending, like: no node to spare, conditions: [AllReplicasReady=False/NotAllPodsReady]}
  with a warning: {want: Ready, like: ready, conditions: [NoWarnings=False/MemoryRequestAndLimitDifferent]}
  no node to spare: {want: Ready, like: ready, status: {quorumStatus: 'quorum-critical: rabbit-server-0'}}
  broken: {want: Degraded, like: ready, generation: 2, conditions: [ReconcileSuccess=False/TLSError]}
  scaled to zero: {want: Suspended, like: starting, spec: {replicas: 0}, conditions: [AllReplicasReady=False/ScaledToZero]}
  paused: {want: Suspended, like: ready, metadata: {labels: {rabbitmq.com/pauseReconciliation: 'true'}}}
rabbitmq.com Queue Exchange Binding User Vhost Permission Policy Shovel Federation SuperStream:
  new: {want: Pending}
  ready: {want: Ready, status: {observedGeneration: 1}, conditions: [Ready=True/SuccessfulCreateOrUpdate]}
  refused: {want: Degraded, conditions: [Ready=False/FailedCreateOrUpdate]}
