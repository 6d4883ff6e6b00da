# Gateway API, from kubernetes-sigs/gateway-api v1.6.1.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# Accepted is half the way: traffic flows once it and its listeners are Programmed.
- metadata: {name: gateway.gateway.networking.k8s.io}
  spec:
    kind: Gateway.gateway.networking.k8s.io
    rules: &gateway
    - when: |-
        object.status.conditions.exists(c,
          c.type in ["Accepted", "Programmed"] && c.observedGeneration < object.metadata.generation)
      state: Pending
      reason: GenerationNotObserved
      message: its controller has not yet seen the latest spec
    - when: |-
        object.status.conditions.exists(c,
          c.type == "Programmed" && c.status == "False" && c.reason in ["AddressNotUsable", "NoResources"])
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "Programmed")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Programmed")[0].message }
    - when: |-
        object.status.conditions.exists(c, c.type == "Accepted" && c.status == "True" && c.reason == "Accepted") &&
        object.status.conditions.exists(c,
          c.type == "Programmed" && c.status == "False" && c.reason == "AddressNotAssigned")
      state: Pending
      reason: ${= object.status.conditions.filter(c, c.type == "Programmed")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Programmed")[0].message }
    - when: |-
        object.status.conditions.exists(c, c.type == "Accepted" && c.status == "True" && c.reason == "Accepted") &&
        !object.status.conditions.exists(c, c.type == "Programmed")
      state: Pending
      reason: NotProgrammed
    - when: |-
        object.status.conditions.exists(c, c.type == "Programmed" && c.status == "True") &&
        object.status.listeners.exists(l, l.conditions.exists(c, c.type == "Programmed" && c.reason == "Pending"))
      state: Pending
      reason: ListenerPending
      message: a listener is not programmed yet
- metadata: {name: listenerset.gateway.networking.k8s.io}
  spec: {kind: ListenerSet.gateway.networking.k8s.io, rules: *gateway}

- metadata: {name: httproute.gateway.networking.k8s.io}
  spec:
    kind: HTTPRoute.gateway.networking.k8s.io
    rules: &httproute
    # Each parent that the spec names must answer.
    - when: |-
        object.spec.parentRefs.exists(r, !object.status.parents.exists(p,
          p.parentRef.name == r.name && (!has(r.namespace) || !has(p.parentRef.namespace) || p.parentRef.namespace == r.namespace))) &&
        !object.status.parents.exists(p, p.conditions.exists(c, c.status == "False"))
      state: Pending
      reason: ParentNotReported
      message: >-
        ${= object.spec.parentRefs.filter(r, !object.status.parents.exists(p,
          p.parentRef.name == r.name && (!has(r.namespace) || !has(p.parentRef.namespace) || p.parentRef.namespace == r.namespace)))[0].name
        } has not accepted it yet
- metadata: {name: grpcroute.gateway.networking.k8s.io}
  spec: {kind: GRPCRoute.gateway.networking.k8s.io, rules: *httproute}
- metadata: {name: tlsroute.gateway.networking.k8s.io}
  spec: {kind: TLSRoute.gateway.networking.k8s.io, rules: *httproute}
- metadata: {name: tcproute.gateway.networking.k8s.io}
  spec: {kind: TCPRoute.gateway.networking.k8s.io, rules: *httproute}
- metadata: {name: udproute.gateway.networking.k8s.io}
  spec: {kind: UDPRoute.gateway.networking.k8s.io, rules: *httproute}

- metadata: {name: referencegrant.gateway.networking.k8s.io}
  spec:
    kind: ReferenceGrant.gateway.networking.k8s.io
    rules:
    - state: Ready
      reason: NoStatusExpected
