# Crossplane, from crossplane/crossplane v2.3.4.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# Healthy is about the last revision, and stays true while the next is fetched.
- metadata: {name: provider.pkg.crossplane.io}
  spec:
    kind: Provider.pkg.crossplane.io
    rules: &provider
    - when: object.metadata.annotations["crossplane.io/paused"] == "true"
      state: Suspended
      reason: PausedByAnnotation
      message: it has the annotation crossplane.io/paused
    - when: |-
        object.status.conditions.exists(c,
          c.type == "Installed" && c.status == "False" && c.reason == "InactivePackageRevision")
      state: Suspended
      reason: ${= object.status.conditions.filter(c, c.type == "Installed")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Installed")[0].message }
    - when: |-
        object.status.conditions.exists(c, c.type == "Installed" && c.status == "False" && c.message.contains("cannot"))
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "Installed")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Installed")[0].message }
    - when: object.status.conditions.exists(c, c.type == "Installed" && c.status == "False")
      state: Pending
      reason: ${= object.status.conditions.filter(c, c.type == "Installed")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Installed")[0].message }
- metadata: {name: function.pkg.crossplane.io}
  spec: {kind: Function.pkg.crossplane.io, rules: *provider}
- metadata: {name: configuration.pkg.crossplane.io}
  spec: {kind: Configuration.pkg.crossplane.io, rules: *provider}

- metadata: {name: providerrevision.pkg.crossplane.io}
  spec:
    kind: ProviderRevision.pkg.crossplane.io
    rules: &providerrevision
    - when: |-
        object.spec.desiredState == "Active" &&
        object.status.conditions.exists(c, c.type == "RevisionHealthy" && c.status == "True") &&
        !object.status.conditions.exists(c, c.type == "RuntimeHealthy")
      state: Pending
      reason: RuntimeNotReported
      message: its Deployment has not been checked yet
- metadata: {name: functionrevision.pkg.crossplane.io}
  spec: {kind: FunctionRevision.pkg.crossplane.io, rules: *providerrevision}

- metadata: {name: deploymentruntimeconfig.pkg.crossplane.io}
  spec:
    kind: DeploymentRuntimeConfig.pkg.crossplane.io
    rules: &deploymentruntimeconfig
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: imageconfig.pkg.crossplane.io}
  spec: {kind: ImageConfig.pkg.crossplane.io, rules: *deploymentruntimeconfig}
