# Config Connector's operator, from GoogleCloudPlatform/k8s-config-connector at 1ad3f213ff.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: configconnector.core.cnrm.cloud.google.com}
  spec:
    kind: ConfigConnector.core.cnrm.cloud.google.com
    rules: &configconnector
    - when: object.spec.actuationMode == "Paused"
      state: Suspended
      reason: PausedBySpec
      message: spec.actuationMode is Paused
- metadata: {name: configconnectorcontext.core.cnrm.cloud.google.com}
  spec: {kind: ConfigConnectorContext.core.cnrm.cloud.google.com, rules: *configconnector}
