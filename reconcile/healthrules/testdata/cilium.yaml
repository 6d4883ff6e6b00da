# cilium/cilium at 00b34c01e3
cilium.io CiliumNetworkPolicy CiliumClusterwideNetworkPolicy:
  new: {want: Pending}
  valid: {want: Ready, conditions: [Valid=True Policy validation succeeded]}
  invalid: {want: Degraded, conditions: [Valid=False the port is not a number]}
