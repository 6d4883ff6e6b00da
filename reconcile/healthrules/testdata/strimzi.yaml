# strimzi/strimzi-kafka-operator 1.2.0
kafka.strimzi.io Kafka KafkaConnect KafkaBridge KafkaMirrorMaker2 KafkaConnector KafkaTopic KafkaUser:
  new: {want: Pending}
  ready: {want: Ready, status: {observedGeneration: 1}, conditions: [Ready=True]}
  with a warning: {want: Ready, like: ready, conditions: [Warning=True/DeprecatedFields]}
  timed out: {want: Degraded, status: {observedGeneration: 1}, conditions: [NotReady=True/TimeoutException]}
  invalid: {want: Degraded, status: {observedGeneration: 1}, conditions: [NotReady=True/InvalidResourceException]}
  paused: {want: Suspended, status: {observedGeneration: 1}, conditions: [ReconciliationPaused=True]}
kafka.strimzi.io Kafka:
  creating: {want: Pending, status: {observedGeneration: 0}, conditions: [NotReady=True/Creating]}
  rebalancer idle: {want: Ready, status: {observedGeneration: 1, kafkaMetadataState: KRaft, autoRebalance: {state: Idle}}, conditions: [Ready=True]}
kafka.strimzi.io KafkaTopic:
  refused: {want: Degraded, status: {observedGeneration: 1}, conditions: [Ready=False/NotSupported]}
  unmanaged: {want: Suspended, status: {observedGeneration: 1}, conditions: [Unmanaged=True]}
  replicas changing: {want: Pending, status: {observedGeneration: 1, replicasChange: {state: ongoing, targetReplicas: 3}}, conditions: [Ready=True]}
kafka.strimzi.io KafkaConnector:
  running: {want: Ready, status: {observedGeneration: 1, connectorStatus: {connector: {state: RUNNING}, tasks: [{state: RUNNING}]}}, conditions: [Ready=True]}
  task failed: {want: Degraded, like: running, status: {connectorStatus: {tasks: [{state: RUNNING}, {state: FAILED, trace: no table}]}}}
  stopped: {want: Suspended, like: running, spec: {state: stopped}}
kafka.strimzi.io KafkaMirrorMaker2:
  connector failed: {want: Degraded, status: {observedGeneration: 1, connectors: [{name: a, connector: {state: FAILED}, tasks: []}]}, conditions: [Ready=True]}
  task failed: {want: Degraded, like: connector failed, status: {connectors: [{name: a, connector: {state: RUNNING}, tasks: [{state: FAILED}]}]}}
kafka.strimzi.io KafkaNodePool:
  new: {want: Pending, spec: {replicas: 3}}
  in use: {want: Ready, like: new, status: {observedGeneration: 1, conditions: [], nodeIds: [0, 1, 2], replicas: 3}}
kafka.strimzi.io KafkaRebalance:
  new: {want: Pending}
  template: {want: Passive, metadata: {annotations: {strimzi.io/rebalance-template: 'true'}}}
  proposing: {want: Pending, conditions: [PendingProposal=True]}
  waits for approval: {want: Suspended, conditions: [ProposalReady=True]}
  approves itself: {want: Pending, like: waits for approval, metadata: {annotations: {strimzi.io/rebalance-auto-approval: 'true'}}}
  rebalancing: {want: Running, conditions: [Rebalancing=True]}
  done: {want: Succeeded, status: {observedGeneration: 1}, conditions: [Ready=True]}
  edited: {want: Pending, like: done, generation: 2}
  broken: {want: Degraded, conditions: [NotReady=True/CruiseControlRestException]}
  stopped: {want: Suspended, conditions: [Stopped=True]}
core.strimzi.io StrimziPodSet:
  new: {want: Pending}
  ready: {want: Ready, status: {observedGeneration: 1, pods: 3, readyPods: 3, currentPods: 3}}
  starting: {want: Pending, like: ready, status: {readyPods: 1}}
  rolling: {want: Pending, like: ready, status: {currentPods: 1}}
  broken: {want: Degraded, like: ready, conditions: [Error=True/RuntimeException]}
