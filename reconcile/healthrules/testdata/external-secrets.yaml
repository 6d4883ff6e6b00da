# external-secrets/external-secrets v2.9.0
external-secrets.io ExternalSecret PushSecret:
  new: {want: Pending}
  synced: {want: Ready, spec: {refreshInterval: 1h}, status: {syncedResourceVersion: 1-5f2a}, conditions: [Ready=True/SecretSynced]}
  edited: {want: Pending, like: synced, generation: 12}
  broken: {want: Degraded, like: edited, conditions: [Ready=False/SecretSyncedError]}
external-secrets.io ExternalSecret:
  never refreshed: {want: Ready, generation: 2, spec: {refreshInterval: 0s}, status: {syncedResourceVersion: 1-5f2a}, conditions: [Ready=True/SecretSynced]}
  created once: {want: Ready, like: never refreshed, spec: {refreshInterval: 1h, refreshPolicy: CreatedOnce}}
  refreshed on change: {want: Pending, like: never refreshed, spec: {refreshPolicy: OnChange}}
  nothing to merge into: {want: Pending, conditions: [Ready=True/SecretMissing]}
external-secrets.io SecretStore ClusterSecretStore:
  new: {want: Pending}
  valid: {want: Ready, status: {capabilities: ReadWrite}, conditions: [Ready=True/Valid]}
  cannot be validated: {want: Ready, conditions: [Ready=True/ValidationUnknown]}
  invalid: {want: Degraded, conditions: [Ready=False/InvalidProviderConfig]}
external-secrets.io ClusterExternalSecret ClusterPushSecret:
  new: {want: Pending}
  provisioned: {want: Ready, status: {provisionedNamespaces: [shop]}, conditions: [Ready=True]}
  broken: {want: Degraded, status: {failedNamespaces: [{namespace: shop, reason: it exists already}]}, conditions: [Ready=False one or more namespaces failed]}
  in some namespaces: {want: Pending, conditions: [PartiallyReady=True]}
generators.external-secrets.io Password UUID SSHKey ECRAuthorizationToken GCRAccessToken ACRAccessToken GithubAccessToken VaultDynamicSecret Webhook ClusterGenerator:
  any: {want: Passive}
