# kubernetes-sigs/aws-load-balancer-controller v3.5.0
elbv2.k8s.aws TargetGroupBinding:
  new: {want: Pending}
  bound: {want: Ready, status: {observedGeneration: 1}}
elbv2.k8s.aws IngressClassParams:
  any: {want: Passive, subresource: false}
