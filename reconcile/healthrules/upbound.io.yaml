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
# A managed resource that is imported is Synced before its provider has said whether it is Ready.
- metadata: {name: any-managed-resource.upbound.io}
  spec:
    kind: '*.upbound.io'
    rules:
    - when: |-
        has(object.spec.forProvider) &&
        object.status.conditions.exists(c, c.type == "Synced") &&
        object.status.conditions.all(c, c.type != "Ready" && c.status == "True")
      state: Pending
      reason: ReadyNotReported
      message: its provider has not yet said whether it is ready
