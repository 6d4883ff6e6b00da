# cert-manager, from cert-manager/cert-manager v1.21.1.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: order.acme.cert-manager.io}
  spec:
    kind: Order.acme.cert-manager.io
    rules: &order
    - when: object.status.state == "valid"
      state: Succeeded
      reason: Valid
    - when: object.status.state in ["invalid", "expired", "errored"]
      state: Failed
      reason: NotValid
      message: ${= object.status.?reason.orValue(object.status.state) }
    - when: object.status.state == "ready"
      state: Pending
      reason: Finalizing
      message: it is authorized, and the certificate is not issued yet
- metadata: {name: challenge.acme.cert-manager.io}
  spec: {kind: Challenge.acme.cert-manager.io, rules: *order}
