apiVersion: brood.dev/v1alpha1
kind: ParentKind
metadata:
  name: five-pods
spec:
  parent: {apiVersion: kex.example.com/v1, kind: PodSet}
  label: kex-parent-name
  childKinds: [Pod]
  minChildren: "${= parent.spec.replicas }"  # four ready Pods of five are not Ready
  statusTemplate:
    phase: "${= phase }"
    ready: "${= counts.ready }"
    unwell: "${= problems.map(p, p.name) }"
