# kubernetes-sigs/external-dns v0.22.0
externaldns.k8s.io DNSEndpoint:
  new: {want: Pending}
  read: {want: Ready, status: {observedGeneration: 1}}
