# AWS Controllers for Kubernetes, from aws-controllers-k8s/runtime v0.61.0. A copy must name one kind in full.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: trainingjob.sagemaker.services.k8s.aws}
  spec:
    kind: TrainingJob.sagemaker.services.k8s.aws
    rules:
    - when: object.status.trainingJobStatus in ["Failed", "Stopped"]
      state: Failed
      reason: ${= object.status.trainingJobStatus }
      message: ${= object.status.failureReason }

- metadata: {name: any.services.k8s.aws}
  spec:
    kind: '*.services.k8s.aws'
    rules:
    - when: |-
        object.status.conditions.exists(c, c.type == "ACK.ReferencesResolved" && c.status == "True") &&
        !object.status.conditions.exists(c, c.type in ["ACK.ResourceSynced", "ACK.Terminal", "ACK.Recoverable"])
      state: Pending
      reason: NotSynced
