# Cluster API, from kubernetes-sigs/cluster-api v1.12.11.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: kubeadmcontrolplane.controlplane.cluster.x-k8s.io}
  spec:
    kind: KubeadmControlPlane.controlplane.cluster.x-k8s.io
    rules:
    - when: object.status.conditions.exists(c, c.type == "Paused" && c.status == "True")
      state: Suspended
      reason: Paused
    - when: object.status.conditions.exists(c, c.type == "Remediating" && c.status == "True")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "Remediating")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Remediating")[0].message }

- metadata: {name: kubeadmcontrolplanetemplate.controlplane.cluster.x-k8s.io}
  spec:
    kind: KubeadmControlPlaneTemplate.controlplane.cluster.x-k8s.io
    rules:
    - state: Ready
      reason: NoStatusExpected
