# ExternalDNS, from kubernetes-sigs/external-dns v0.22.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: dnsendpoint.externaldns.k8s.io}
  spec:
    kind: DNSEndpoint.externaldns.k8s.io
    rules:
    - when: object.status.observedGeneration >= object.metadata.generation
      state: Ready
      reason: Observed
      message: ExternalDNS has read it; its status does not tell of the records
