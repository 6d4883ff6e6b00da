# kubernetes-sigs/gateway-api v1.6.1
gateway.networking.k8s.io GatewayClass:
  new: {want: Pending, conditions: [Accepted=Unknown/Pending]}
  accepted: {want: Ready, conditions: [Accepted=True/Accepted@1]}
  refused: {want: Degraded, conditions: [Accepted=False/InvalidParameters@1]}
gateway.networking.k8s.io Gateway ListenerSet:
  new: {want: Pending, conditions: [Accepted=Unknown/Pending, Programmed=Unknown/Pending]}
  accepted: {want: Pending, conditions: [Accepted=True/Accepted@1]}
  no address yet: {want: Pending, like: accepted, conditions: [Programmed=False/AddressNotAssigned@1 Failed to assign an address yet]}
  programmed:
    want: Ready
    conditions: [Accepted=True/Accepted@1, Programmed=True/Programmed@1]
    status: {listeners: [{name: web, conditions: [Accepted=True/Accepted@1, Programmed=True/Programmed@1, ResolvedRefs=True/ResolvedRefs@1, Conflicted=False/NoConflicts@1]}]}
  bad certificate: {want: Degraded, like: programmed, status: {listeners: [{name: tls, conditions: [ResolvedRefs=False/InvalidCertificateRef@1]}]}}
  conflict: {want: Degraded, like: programmed, status: {listeners: [{name: web, conditions: [Conflicted=True/HostnameConflict@1]}]}}
  port taken: {want: Degraded, like: programmed, status: {listeners: [{name: web, conditions: [Accepted=False/PortUnavailable@1]}]}}
  listener not programmed yet: {want: Pending, like: programmed, status: {listeners: [{name: web, conditions: [Accepted=True/Accepted@1, Programmed=False/Pending@1]}]}}
  address unusable: {want: Degraded, like: accepted, conditions: [Programmed=False/AddressNotUsable@1]}
  address changed: {want: Pending, like: address unusable, generation: 2}
  refused: {want: Degraded, conditions: [Accepted=False/ListenersNotValid@1, Programmed=False/Invalid@1]}
gateway.networking.k8s.io HTTPRoute GRPCRoute TLSRoute TCPRoute UDPRoute:
  new: {want: Pending, spec: {parentRefs: [{name: edge}]}}
  no parent has answered: {want: Pending, like: new, status: {parents: []}}
  accepted: {want: Ready, like: new, status: {parents: [&edge {parentRef: {name: edge}, conditions: [Accepted=True/Accepted@1, ResolvedRefs=True/ResolvedRefs@1]}]}}
  one of two has answered: {want: Pending, says: inner, like: accepted, spec: {parentRefs: [{name: edge}, {name: inner}]}}
  one of two of the same name has answered:
    want: Pending
    says: edge has not accepted it yet
    spec: {parentRefs: [{name: edge, namespace: east}, {name: edge, namespace: west}]}
    status: {parents: [{parentRef: {name: edge, namespace: east}, conditions: [Accepted=True/Accepted@1]}]}
  one of two has seen the edit:
    want: Pending
    like: one of two has answered
    generation: 2
    status: {parents: [*edge, {parentRef: {name: inner}, conditions: [Accepted=True/Accepted@2]}]}
  a former parent refused it:
    want: Ready
    like: new
    generation: 2
    status: {parents: [{parentRef: {name: typo}, conditions: [Accepted=False/NoMatchingParent@1]}, {parentRef: {name: edge}, conditions: [Accepted=True/Accepted@2]}]}
  not allowed: {want: Degraded, like: new, status: {parents: [{parentRef: {name: edge}, conditions: [Accepted=False/NotAllowedByListeners@1]}]}}
  one refuses and one is silent: {want: Degraded, like: not allowed, spec: {parentRefs: [{name: edge}, {name: inner}]}}
  no backend: {want: Degraded, like: new, status: {parents: [{parentRef: {name: edge}, conditions: [Accepted=True/Accepted@1, ResolvedRefs=False/BackendNotFound@1]}]}}
  partly invalid: {want: Degraded, like: new, status: {parents: [{parentRef: {name: edge}, conditions: [Accepted=True/Accepted@1, PartiallyInvalid=True/UnsupportedValue@1]}]}}
gateway.networking.k8s.io BackendTLSPolicy:
  new: {want: Pending}
  accepted: {want: Ready, status: {ancestors: [{conditions: [Accepted=True/Accepted@1, ResolvedRefs=True/ResolvedRefs@1]}]}}
  no certificate: {want: Degraded, status: {ancestors: [{conditions: [Accepted=False/NoValidCACertificate@1]}]}}
gateway.networking.k8s.io ReferenceGrant:
  any: {want: Passive, subresource: false}
