# traefik/traefik at 8ee057fc59
traefik.io IngressRoute IngressRouteTCP IngressRouteUDP Middleware TraefikService TLSOption TLSStore ServersTransport:
  any: {want: Passive, subresource: false}
