# Traefik, from traefik/traefik at 8ee057fc59.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: ingressroute.traefik.io}
  spec:
    kind: IngressRoute.traefik.io
    rules: &ingressroute
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: ingressroutetcp.traefik.io}
  spec: {kind: IngressRouteTCP.traefik.io, rules: *ingressroute}
- metadata: {name: ingressrouteudp.traefik.io}
  spec: {kind: IngressRouteUDP.traefik.io, rules: *ingressroute}
- metadata: {name: middleware.traefik.io}
  spec: {kind: Middleware.traefik.io, rules: *ingressroute}
- metadata: {name: traefikservice.traefik.io}
  spec: {kind: TraefikService.traefik.io, rules: *ingressroute}
- metadata: {name: tlsoption.traefik.io}
  spec: {kind: TLSOption.traefik.io, rules: *ingressroute}
- metadata: {name: tlsstore.traefik.io}
  spec: {kind: TLSStore.traefik.io, rules: *ingressroute}
- metadata: {name: serverstransport.traefik.io}
  spec: {kind: ServersTransport.traefik.io, rules: *ingressroute}
