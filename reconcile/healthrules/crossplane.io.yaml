# Crossplane's providers, from crossplane/crossplane-runtime v1.20.11. A copy must name one kind in full.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: any-providerconfig.crossplane.io}
  spec:
    kind: '*ProviderConfig.*.crossplane.io'
    rules: &providerconfig
    - when: '!has(object.status) || !has(object.status.conditions)'
      state: Ready
      reason: NoStatusExpected
- metadata: {name: any-providerconfigusage.crossplane.io}
  spec: {kind: '*ProviderConfigUsage.*.crossplane.io', rules: *providerconfig}
