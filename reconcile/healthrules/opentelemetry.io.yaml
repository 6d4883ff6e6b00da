# The OpenTelemetry operator, from open-telemetry/opentelemetry-operator v0.158.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# Ready=True says that its objects were written. Only scale.statusReplicas, such as 1/2, tells of its Pods.
- metadata: {name: opentelemetrycollector.opentelemetry.io}
  spec:
    kind: OpenTelemetryCollector.opentelemetry.io
    rules:
    - when: object.spec.managementState == "unmanaged"
      state: Suspended
      reason: Unmanaged
      message: spec.managementState is unmanaged
    - when: object.status.conditions.exists(c, c.type == "Ready" && c.status == "False")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "Ready")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Ready")[0].message }
    - when: object.status.observedGeneration < object.metadata.generation
      state: Pending
      reason: GenerationNotObserved
      message: its controller has not yet seen the latest spec
    - when: object.spec.mode == "sidecar"
      state: Ready
      reason: NoStatusExpected
    - when: |-
        object.status.scale.statusReplicas.split("/")[0] != object.status.scale.statusReplicas.split("/")[1] ||
        object.spec.mode != "daemonset" &&
        object.status.scale.?replicas.orValue(0) < object.spec.?replicas.orValue(1) &&
        has(object.status.scale.statusReplicas)
      state: Pending
      reason: ReplicasUnavailable
      message: ${= object.status.scale.statusReplicas } replicas are ready

- metadata: {name: instrumentation.opentelemetry.io}
  spec:
    kind: Instrumentation.opentelemetry.io
    rules:
    - state: Ready
      reason: NoStatusExpected

- metadata: {name: targetallocator.opentelemetry.io}
  spec:
    kind: TargetAllocator.opentelemetry.io
    rules: &targetallocator
    - when: has(object.status.version)
      state: Ready
      reason: NoStatusExpected
      message: its status does not tell of its Pods
- metadata: {name: opampbridge.opentelemetry.io}
  spec: {kind: OpAMPBridge.opentelemetry.io, rules: *targetallocator}
