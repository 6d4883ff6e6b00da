# MetalLB, from metallb/metallb v0.16.1.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: ipaddresspool.metallb.io}
  spec:
    kind: IPAddressPool.metallb.io
    rules: &ipaddresspool
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: l2advertisement.metallb.io}
  spec: {kind: L2Advertisement.metallb.io, rules: *ipaddresspool}
- metadata: {name: bgpadvertisement.metallb.io}
  spec: {kind: BGPAdvertisement.metallb.io, rules: *ipaddresspool}
- metadata: {name: bgppeer.metallb.io}
  spec: {kind: BGPPeer.metallb.io, rules: *ipaddresspool}
- metadata: {name: bfdprofile.metallb.io}
  spec: {kind: BFDProfile.metallb.io, rules: *ipaddresspool}
- metadata: {name: community.metallb.io}
  spec: {kind: Community.metallb.io, rules: *ipaddresspool}
