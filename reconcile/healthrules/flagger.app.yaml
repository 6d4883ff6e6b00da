# Flagger, from fluxcd/flagger v1.44.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
# Succeeded is said of the last release. The Canary lives on.
- metadata: {name: canary.flagger.app}
  spec:
    kind: Canary.flagger.app
    rules:
    - when: object.spec.suspend == true
      state: Suspended
      reason: PausedBySpec
      message: spec.suspend is true
    - when: object.status.phase in ["Waiting", "WaitingPromotion"]
      state: Suspended
      reason: ${= object.status.phase }
      message: it waits for approval
    - when: object.status.phase == "Succeeded"
      state: Ready
      reason: Promoted

- metadata: {name: metrictemplate.flagger.app}
  spec:
    kind: MetricTemplate.flagger.app
    rules: &metrictemplate
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: alertprovider.flagger.app}
  spec: {kind: AlertProvider.flagger.app, rules: *metrictemplate}
