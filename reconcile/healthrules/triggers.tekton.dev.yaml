# Tekton Triggers, from tektoncd/triggers at 088902973.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: trigger.triggers.tekton.dev}
  spec:
    kind: Trigger.triggers.tekton.dev
    rules: &trigger
    - state: Ready
      reason: NoStatusExpected
- metadata: {name: triggerbinding.triggers.tekton.dev}
  spec: {kind: TriggerBinding.triggers.tekton.dev, rules: *trigger}
- metadata: {name: clustertriggerbinding.triggers.tekton.dev}
  spec: {kind: ClusterTriggerBinding.triggers.tekton.dev, rules: *trigger}
- metadata: {name: triggertemplate.triggers.tekton.dev}
  spec: {kind: TriggerTemplate.triggers.tekton.dev, rules: *trigger}
