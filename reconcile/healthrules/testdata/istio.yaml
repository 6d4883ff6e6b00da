# istio/api 1.30.0
networking.istio.io VirtualService DestinationRule Gateway ServiceEntry Sidecar EnvoyFilter ProxyConfig WorkloadEntry WorkloadGroup: &config
  no status: {want: Passive}
  a warning: {want: Passive, status: {validationMessages: [{level: WARNING, type: {code: IST0130, name: VirtualServiceUnreachableRule}}]}}
  an error: {want: Degraded, says: IST0101, status: {validationMessages: [{level: ERROR, type: {code: IST0101, name: ReferencedResourceNotFound}}]}}
security.istio.io AuthorizationPolicy PeerAuthentication RequestAuthentication: *config
telemetry.istio.io Telemetry: *config
extensions.istio.io WasmPlugin TrafficExtension: *config
networking.istio.io ServiceEntry:
  with an address: {want: Passive, status: {addresses: [{host: db.example.com, value: 240.240.0.1}]}}
networking.istio.io WorkloadEntry:
  healthy: {want: Ready, conditions: [Healthy=True]}
  unhealthy: {want: Degraded, conditions: [Healthy=False connection refused]}
security.istio.io AuthorizationPolicy:
  accepted: {want: Ready, conditions: [ZtunnelAccepted=True/Accepted@1]}
  no waypoint: {want: Degraded, conditions: [WaypointAccepted=False/TargetNotFound@1]}
