# cert-manager/cert-manager v1.21.1
cert-manager.io Certificate:
  new: {want: Pending}
  no secret yet: {want: Pending, conditions: [Ready=False/DoesNotExist@1 there is no Secret yet]}
  issuing: {want: Pending, like: no secret yet, conditions: [Issuing=True/DoesNotExist@1]}
  issued: {want: Ready, conditions: [Ready=True/Ready@1], status: {revision: 1}}
  renewing: {want: Ready, like: issued, conditions: [Issuing=True/Renewing@1]}
  reissuing: {want: Pending, generation: 2, conditions: [Ready=False/SecretMismatch@2, Issuing=True/SecretMismatch@2]}
  other issuer: {want: Pending, generation: 2, conditions: [Ready=False/IncorrectIssuer@2]}
  refused: {want: Degraded, says: rate limit, like: no secret yet, conditions: [Issuing=False/Failed@1 rate limit reached]}
  renewal failed: {want: Degraded, like: issued, conditions: [Issuing=False/Failed@1]}
  expired: {want: Degraded, conditions: [Ready=False/Expired@1, Issuing=True/Renewing@1]}
cert-manager.io Issuer ClusterIssuer:
  new: {want: Pending}
  ready: {want: Ready, conditions: [Ready=True/KeyPairVerified@1]}
  registered: {want: Ready, conditions: [Ready=True/ACMEAccountRegistered@1], status: {acme: {uri: 'https://acme.example.com/1'}}}
  broken: {want: Degraded, conditions: [Ready=False/ErrGetKeyPair@1]}
cert-manager.io CertificateRequest:
  new: {want: Pending}
  approved: {want: Pending, conditions: [Approved=True/cert-manager.io]}
  waiting: {want: Pending, like: approved, conditions: [Ready=False/Pending]}
  issued: {want: Succeeded, like: approved, conditions: [Ready=True/Issued]}
  failed: {want: Failed, says: bad key, like: approved, conditions: [Ready=False/Failed bad key]}
  denied: {want: Failed, conditions: [Denied=True/policy.cert-manager.io]}
  invalid: {want: Failed, conditions: [InvalidRequest=True/BadConfig]}
acme.cert-manager.io Order Challenge:
  new: {want: Pending}
  pending: {want: Pending, status: {state: pending}}
  ready to be finalized: {want: Pending, status: {state: ready}}
  valid: {want: Succeeded, status: {state: valid}}
  invalid: {want: Failed, says: no TXT, status: {state: invalid, reason: no TXT record}}
  errored: {want: Failed, status: {state: errored}}
