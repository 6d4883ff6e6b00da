# Knative Serving, from knative/serving knative-v1.23.0.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: service.serving.knative.dev}
  spec:
    kind: Service.serving.knative.dev
    rules: &service
    # Ready is Unknown during work, and False only for a fault.
    - when: |-
        object.status.observedGeneration >= object.metadata.generation &&
        object.status.conditions.exists(c, c.type == "Ready" && c.status == "False")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "Ready")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Ready")[0].message }
- metadata: {name: route.serving.knative.dev}
  spec: {kind: Route.serving.knative.dev, rules: *service}
- metadata: {name: configuration.serving.knative.dev}
  spec: {kind: Configuration.serving.knative.dev, rules: *service}
- metadata: {name: revision.serving.knative.dev}
  spec: {kind: Revision.serving.knative.dev, rules: *service}
- metadata: {name: domainmapping.serving.knative.dev}
  spec: {kind: DomainMapping.serving.knative.dev, rules: *service}
