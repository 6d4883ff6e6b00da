# KubeVirt, from kubevirt/api v1.9.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: virtualmachine.kubevirt.io}
  spec:
    kind: VirtualMachine.kubevirt.io
    rules:
    - when: |-
        object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
        object.status.conditions.exists(c, c.type == "RestartRequired" && c.status == "True")
      state: Pending
      reason: RestartRequired
      message: an edit takes effect only at its next start
