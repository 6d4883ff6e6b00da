# The Secrets Store CSI driver, from kubernetes-sigs/secrets-store-csi-driver v1.6.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: secretproviderclass.secrets-store.csi.x-k8s.io}
  spec:
    kind: SecretProviderClass.secrets-store.csi.x-k8s.io
    rules:
    - state: Ready
      reason: NoStatusExpected
