# projectcontour/contour v1.33.6
projectcontour.io HTTPProxy:
  new: {want: Pending, status: {currentStatus: NotReconciled, description: Waiting for controller}}
  valid: {want: Ready, status: {currentStatus: valid, loadBalancer: {}}, conditions: [Valid=True/Valid@1]}
  invalid: {want: Degraded, status: {currentStatus: invalid}, conditions: [Valid=False/ErrorPresent@1]}
  orphaned: {want: Degraded, status: {currentStatus: orphaned}, conditions: [Valid=False/Orphaned@1]}
projectcontour.io TLSCertificateDelegation:
  any: {want: Passive}
