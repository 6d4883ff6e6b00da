# Kubeflow, from kubeflow/trainer v1.9.4, kubeflow/katib at 33c8ff4e5 and kubeflow/notebooks v1.11.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: pytorchjob.kubeflow.org}
  spec:
    kind: PyTorchJob.kubeflow.org
    rules: &pytorchjob
    - when: object.status.conditions.exists(c, c.type == "Failed" && c.status == "True")
      state: Failed
      reason: ${= object.status.conditions.filter(c, c.type == "Failed")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Failed")[0].message }
- metadata: {name: tfjob.kubeflow.org}
  spec: {kind: TFJob.kubeflow.org, rules: *pytorchjob}
- metadata: {name: mpijob.kubeflow.org}
  spec: {kind: MPIJob.kubeflow.org, rules: *pytorchjob}
- metadata: {name: xgboostjob.kubeflow.org}
  spec: {kind: XGBoostJob.kubeflow.org, rules: *pytorchjob}
- metadata: {name: paddlejob.kubeflow.org}
  spec: {kind: PaddleJob.kubeflow.org, rules: *pytorchjob}
- metadata: {name: jaxjob.kubeflow.org}
  spec: {kind: JAXJob.kubeflow.org, rules: *pytorchjob}
- metadata: {name: experiment.kubeflow.org}
  spec: {kind: Experiment.kubeflow.org, rules: *pytorchjob}

- metadata: {name: trial.kubeflow.org}
  spec:
    kind: Trial.kubeflow.org
    rules:
    - when: object.status.conditions.exists(c, c.type == "EarlyStopped" && c.status == "True")
      state: Succeeded
      reason: ${= object.status.conditions.filter(c, c.type == "EarlyStopped")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "EarlyStopped")[0].message }
    - when: |-
        object.status.conditions.exists(c, c.type in ["Failed", "Killed", "MetricsUnavailable"] && c.status == "True")
      state: Failed
      reason: ${= object.status.conditions.filter(c, c.type in ["Failed", "Killed", "MetricsUnavailable"] && c.status == "True")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type in ["Failed", "Killed", "MetricsUnavailable"] && c.status == "True")[0].message }

- metadata: {name: notebook.kubeflow.org}
  spec:
    kind: Notebook.kubeflow.org
    rules:
    - when: '"kubeflow-resource-stopped" in object.metadata.annotations'
      state: Suspended
      reason: Stopped
      message: it has the annotation kubeflow-resource-stopped
    - when: object.status.containerState.waiting.reason.matches("BackOff|Err|Invalid")
      state: Degraded
      reason: ${= object.status.containerState.waiting.reason }
      message: ${= object.status.containerState.waiting.message }
