# bitnami-labs/sealed-secrets v0.36.6
bitnami.com SealedSecret:
  new: {want: Pending}
  unsealed: {want: Ready, status: {observedGeneration: 1}, conditions: [Synced=True]}
  wrong key: {want: Degraded, like: unsealed, conditions: [Synced=False no key could decrypt it]}
