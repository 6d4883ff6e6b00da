# hashicorp/vault-secrets-operator v1.4.1
secrets.hashicorp.com VaultStaticSecret VaultDynamicSecret VaultPKISecret:
  new: {want: Pending}
  synced: {want: Ready, status: {lastGeneration: 1}, conditions: [SecretSynced=True/Synced@1, Healthy=True/Healthy@1, Ready=True/Ready@1]}
  broken: {want: Degraded, like: synced, conditions: [SecretSynced=False/Synced@1 Failed to sync the secret, Healthy=False/Unhealthy@1, Ready=False/NotReady@1]}
secrets.hashicorp.com VaultAuth VaultConnection:
  new: {want: Pending}
  valid: {want: Ready, status: {valid: true}}
  invalid: {want: Degraded, status: {valid: false, error: no such connection}}
