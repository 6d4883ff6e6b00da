# kubernetes-sigs/secrets-store-csi-driver v1.6.0
secrets-store.csi.x-k8s.io SecretProviderClass:
  any: {want: Passive, subresource: false, status: {}}
