# open-telemetry/opentelemetry-operator v0.158.0
opentelemetry.io OpenTelemetryCollector:
  new: {want: Pending, spec: {mode: deployment, replicas: 2}}
  ready: {want: Ready, like: new, status: {observedGeneration: 1, version: 0.158.0, scale: {replicas: 2, statusReplicas: 2/2}}, conditions: [Ready=True/Reconciled@1]}
  ready with no conditions: {want: Ready, like: new, status: {version: 0.120.0, scale: {replicas: 2, statusReplicas: 2/2}}}
  no Pods yet: {want: Pending, like: ready, status: {scale: {replicas: 0, statusReplicas: 0/0}}}
  starting: {want: Pending, says: 1/2, like: ready, status: {scale: {statusReplicas: 1/2}}}
  scaled to zero: {want: Ready, like: no Pods yet, spec: {replicas: 0}}
  on every node: {want: Ready, like: ready, spec: {mode: daemonset, replicas: 1}}
  broken: {want: Degraded, like: starting, conditions: [Ready=False/ReconcileError@1]}
  sidecar: {want: Passive, spec: {mode: sidecar, replicas: 1}, status: {version: 0.120.0, scale: {}}}
  sidecar edited: {want: Pending, like: sidecar, generation: 2, status: {observedGeneration: 1}}
  unmanaged: {want: Suspended, like: ready, spec: {managementState: unmanaged}}
opentelemetry.io Instrumentation:
  any: {want: Passive}
opentelemetry.io TargetAllocator OpAMPBridge:
  new: {want: Pending}
  reconciled: {want: Passive, status: {version: 0.158.0}}
