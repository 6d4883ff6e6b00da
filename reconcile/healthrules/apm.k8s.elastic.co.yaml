# Elastic Cloud on Kubernetes, from elastic/cloud-on-k8s v3.5.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: apmserver.apm.k8s.elastic.co}
  spec:
    kind: ApmServer.apm.k8s.elastic.co
    rules:
    - when: object.metadata.annotations["eck.k8s.elastic.co/managed"] == "false"
      state: Suspended
      reason: Unmanaged
      message: it has the annotation eck.k8s.elastic.co/managed
    - when: object.status.exists(k, k.endsWith("AssociationStatus") && object.status[k] == "Failed")
      state: Degraded
      reason: AssociationFailed
      message: it cannot be connected to a resource that it refers to
    # Its health only counts Pods, so it is red at every start.
    - when: object.status.health in ["red", "yellow"]
      state: Pending
      reason: PodsUnavailable
      message: ${= object.status.?availableNodes.orValue(0) } of its Pods are available
    - when: object.status.version != object.spec.version
      state: Pending
      reason: Upgrading
      message: it still runs ${= object.status.version }
    - when: object.status.availableNodes < object.spec.count || object.status.count != object.spec.count
      state: Pending
      reason: RollingOut
      message: it has ${= object.status.count } Pods, of which ${= object.status.availableNodes } are available, and wants ${= object.spec.count }
