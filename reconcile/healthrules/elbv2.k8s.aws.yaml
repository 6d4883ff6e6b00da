# The AWS Load Balancer Controller, from kubernetes-sigs/aws-load-balancer-controller v3.5.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: targetgroupbinding.elbv2.k8s.aws}
  spec:
    kind: TargetGroupBinding.elbv2.k8s.aws
    rules:
    - when: object.status.observedGeneration >= object.metadata.generation && !has(object.status.conditions)
      state: Ready
      reason: Reconciled

- metadata: {name: ingressclassparams.elbv2.k8s.aws}
  spec:
    kind: IngressClassParams.elbv2.k8s.aws
    rules:
    - state: Ready
      reason: NoStatusExpected
