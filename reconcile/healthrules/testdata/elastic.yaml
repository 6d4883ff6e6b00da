# elastic/cloud-on-k8s v3.5.0
elasticsearch.k8s.elastic.co Elasticsearch:
  new: {want: Pending}
  green:
    want: Ready
    status: {observedGeneration: 1, phase: Ready, health: green, availableNodes: 3}
    conditions: [ReconciliationComplete=True, RunningDesiredVersion=True, ElasticsearchIsReachable=True]
  without resource limits: {want: Ready, like: green, conditions: [ResourcesAwareManagement=False Cannot get compute and storage resources]}
  starting: {want: Pending, like: green, status: {phase: ApplyingChanges, health: unknown}, conditions: [ReconciliationComplete=False, ElasticsearchIsReachable=False Service has no endpoint]}
  rolling: {want: Pending, like: green, status: {phase: ApplyingChanges, health: yellow}, conditions: [ReconciliationComplete=False]}
  migrating: {want: Pending, like: green, status: {phase: MigratingData}}
  yellow: {want: Degraded, like: green, status: {health: yellow}}
  red: {want: Degraded, like: green, status: {health: red}}
  unreachable: {want: Pending, like: green, status: {health: unknown}}
  stalled: {want: Degraded, like: green, status: {phase: Stalled}}
  invalid: {want: Degraded, like: green, status: {phase: Invalid}}
  unmanaged: {want: Suspended, like: green, metadata: {annotations: {eck.k8s.elastic.co/managed: 'false'}}}
  paused: {want: Suspended, like: green, conditions: [OrchestrationPaused=True]}
kibana.k8s.elastic.co Kibana: &deployment
  new: {want: Pending, spec: {count: 2, version: 9.1.0}}
  green: {want: Ready, like: new, status: {observedGeneration: 1, health: green, count: 2, availableNodes: 2, version: 9.1.0, elasticsearchAssociationStatus: Established}}
  starting: {want: Pending, says: PodsUnavailable, like: green, status: {health: red, availableNodes: 0}}
  one is missing: {want: Pending, like: green, status: {availableNodes: 1}}
  rolling: {want: Pending, like: green, status: {count: 3}}
  upgrading: {want: Pending, like: green, spec: {version: 9.2.0}}
  association pending: {want: Pending, like: green, status: {elasticsearchAssociationStatus: Pending}}
  association failed: {want: Degraded, like: starting, status: {elasticsearchAssociationStatus: Failed}}
  unmanaged: {want: Suspended, like: starting, metadata: {annotations: {eck.k8s.elastic.co/managed: 'false'}}}
apm.k8s.elastic.co ApmServer: *deployment
beat.k8s.elastic.co Beat: &daemons
  new: {want: Pending, spec: {version: 9.1.0}}
  green: {want: Ready, like: new, status: {observedGeneration: 1, health: green, expectedNodes: 3, availableNodes: 3, version: 9.1.0}}
  starting: {want: Pending, like: green, status: {health: red, availableNodes: 0}}
  some are ready: {want: Pending, like: green, status: {health: yellow, availableNodes: 2}}
  upgrading: {want: Pending, like: green, spec: {version: 9.2.0}}
  association failed: {want: Degraded, like: starting, status: {kibanaAssociationStatus: Failed}}
  unmanaged: {want: Suspended, like: green, metadata: {annotations: {eck.k8s.elastic.co/managed: 'false'}}}
agent.k8s.elastic.co Agent: *daemons
logstash.k8s.elastic.co Logstash: *daemons
stackconfigpolicy.k8s.elastic.co StackConfigPolicy:
  new: {want: Pending}
  ready: {want: Ready, status: {observedGeneration: 1, phase: Ready, ready: 2, resources: 2, readyCount: 2/2}}
  applying: {want: Pending, like: ready, status: {phase: ApplyingChanges, ready: 1, readyCount: 1/2}}
  conflict: {want: Degraded, like: applying, status: {phase: Conflict, errors: 1}}
