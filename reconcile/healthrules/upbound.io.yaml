# Upbound's providers for Crossplane, from crossplane/crossplane-runtime v1.20.11. A copy must name one kind in full.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: any-providerconfig.upbound.io}
  spec:
    kind: '*ProviderConfig.*.upbound.io'
    rules: &providerconfig
    - when: '!has(object.status) || !has(object.status.conditions)'
      state: Ready
      reason: NoStatusExpected
- metadata: {name: any-providerconfigusage.upbound.io}
  spec: {kind: '*ProviderConfigUsage.*.upbound.io', rules: *providerconfig}
