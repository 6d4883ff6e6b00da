# metallb/metallb v0.16.1
metallb.io IPAddressPool L2Advertisement BGPAdvertisement BGPPeer BFDProfile Community:
  any: {want: Passive}
metallb.io IPAddressPool:
  in use: {want: Passive, status: {assignedIPv4: 1, availableIPv4: 9}}
