# kubernetes/autoscaler at 019d633bf9
autoscaling.k8s.io VerticalPodAutoscaler:
  new: {want: Pending}
  learning: {want: Pending, conditions: [RecommendationProvided=False]}
  recommends: {want: Ready, conditions: [RecommendationProvided=True, LowConfidence=True]}
  no Pods: {want: Pending, conditions: [NoPodsMatched=True/NoPodsMatched, RecommendationProvided=False/NoPodsMatched]}
  unsupported: {want: Degraded, like: no Pods, conditions: [ConfigUnsupported=True]}
