# kyverno/kyverno v1.18.0
kyverno.io ClusterPolicy Policy:
  new: {want: Pending}
  ready: {want: Ready, status: {autogen: {}, rulecount: {validate: 1}, validatingadmissionpolicy: {generated: false, message: cannot be generated}}, conditions: [Ready=True/Succeeded]}
  failed: {want: Degraded, like: ready, conditions: [Ready=False/Failed]}
kyverno.io CleanupPolicy ClusterCleanupPolicy:
  not yet due: {want: Passive}
  has run: {want: Passive, status: {lastExecutionTime: '2026-01-01T00:00:00Z'}}
kyverno.io PolicyException:
  any: {want: Passive, subresource: false}
policies.kyverno.io ValidatingPolicy MutatingPolicy GeneratingPolicy ImageValidatingPolicy NamespacedValidatingPolicy:
  new: {want: Pending}
  ready: {want: Ready, status: {generated: false, conditionStatus: {ready: true, conditions: [WebhookConfigured=True/Succeeded, RBACPermissionsGranted=True/Succeeded]}}}
  lacks rights: {want: Degraded, like: ready, status: {conditionStatus: {ready: false, conditions: [RBACPermissionsGranted=False/Failed]}}}
