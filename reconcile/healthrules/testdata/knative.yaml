# knative/serving and knative/operator knative-v1.23.0, knative/eventing at 8cf4c4b67
serving.knative.dev Service Route Configuration Revision DomainMapping:
  new: {want: Pending}
  deploying: {want: Pending, status: {observedGeneration: 1}, conditions: [Ready=Unknown/Deploying]}
  waits for its revision: {want: Pending, like: deploying, conditions: [Ready=Unknown/RevisionMissing]}
  ready: {want: Ready, like: deploying, conditions: [Ready=True]}
  failed: {want: Degraded, like: deploying, conditions: [Ready=False/RevisionFailed]}
  name taken: {want: Degraded, says: NotOwned, like: deploying, conditions: [Ready=False/NotOwned]}
  exited: {want: Degraded, like: deploying, conditions: [Ready=False/ExitCode1]}
  edited since: {want: Pending, like: name taken, generation: 2}
serving.knative.dev Revision:
  scaled to zero:
    want: Ready
    status: {observedGeneration: 1, actualReplicas: 0, desiredReplicas: 0}
    conditions: [Ready=True, ContainerHealthy=True, ResourcesAvailable=True, {type: Active, status: 'False', reason: NoTraffic, severity: Info}]
serving.knative.dev Route:
  without TLS: {want: Ready, status: {observedGeneration: 1}, conditions: [Ready=True, AllTrafficAssigned=True, IngressReady=True, CertificateProvisioned=True/TLSNotEnabled]}
eventing.knative.dev Broker Trigger: &eventing
  new: {want: Pending}
  starting: {want: Pending, status: {observedGeneration: 1}, conditions: [Ready=Unknown/NewObservedGenFailure]}
  ready: {want: Ready, status: {observedGeneration: 1}, conditions: [Ready=True, DeadLetterSinkResolved=True/DeadLetterSinkNotConfigured, EventPoliciesReady=True/OIDCDisabled]}
  no broker: {want: Degraded, like: ready, conditions: [Ready=False/BrokerDoesNotExist]}
  no address: {want: Degraded, like: ready, conditions: [Ready=False/NoAddress]}
  no sink: {want: Degraded, like: ready, conditions: [Ready=False/NotFound]}
messaging.knative.dev Channel InMemoryChannel Subscription: *eventing
sources.knative.dev PingSource ApiServerSource ContainerSource SinkBinding: *eventing
flows.knative.dev Sequence Parallel: *eventing
operator.knative.dev KnativeServing KnativeEventing:
  new: {want: Pending}
  ready: {want: Ready, status: {observedGeneration: 1}, conditions: [Ready=True, InstallSucceeded=True, DeploymentsAvailable=True, VersionMigrationEligible=True]}
  deploying: {want: Pending, like: ready, conditions: [Ready=False/NotReady, DeploymentsAvailable=False/NotReady]}
  failed: {want: Degraded, like: ready, conditions: [Ready=False/Error, InstallSucceeded=False/Error]}
