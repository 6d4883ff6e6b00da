# Flux, from fluxcd/notification-controller v1.9.3.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# These have had no status since v1beta3.
- metadata: {name: alert.notification.toolkit.fluxcd.io}
  spec:
    kind: Alert.notification.toolkit.fluxcd.io
    rules: &alert
    - when: object.spec.suspend == true
      state: Suspended
      reason: PausedBySpec
      message: spec.suspend is true
    - when: '!has(object.status) || !has(object.status.conditions)'
      state: Ready
      reason: NoStatusExpected
- metadata: {name: provider.notification.toolkit.fluxcd.io}
  spec: {kind: Provider.notification.toolkit.fluxcd.io, rules: *alert}
