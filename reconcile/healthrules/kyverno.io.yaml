# Kyverno, from kyverno/kyverno v1.18.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: cleanuppolicy.kyverno.io}
  spec:
    kind: CleanupPolicy.kyverno.io
    rules: &cleanuppolicy
    - when: '!has(object.status) || !has(object.status.conditions)'
      state: Ready
      reason: NoStatusExpected
- metadata: {name: clustercleanuppolicy.kyverno.io}
  spec: {kind: ClusterCleanupPolicy.kyverno.io, rules: *cleanuppolicy}
- metadata: {name: policyexception.kyverno.io}
  spec: {kind: PolicyException.kyverno.io, rules: *cleanuppolicy}
