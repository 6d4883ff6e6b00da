# argoproj/argo-workflows v4.1.2, argoproj/argo-events v1.9.11
argoproj.io Workflow:
  new: {want: Pending, subresource: false}
  pending: {want: Pending, status: {phase: Pending, finishedAt: null}}
  running: {want: Running, status: {phase: Running, finishedAt: null, progress: 1/3, nodes: {a: {type: Pod, phase: Running}}}, conditions: [PodRunning=True]}
  a try failed: {want: Running, like: running, status: {nodes: {b: {type: Pod, phase: Failed}}}}
  suspended: {want: Suspended, like: running, spec: {suspend: true}}
  at a suspend step: {want: Suspended, like: running, status: {nodes: {b: {type: Suspend, phase: Running}}}}
  succeeded: {want: Succeeded, status: {phase: Succeeded, nodes: {b: {type: Pod, phase: Failed}}}, conditions: [Completed=True, MetricsError=True]}
  failed: {want: Failed, says: child a, status: {phase: Failed, message: child a failed}, conditions: [Completed=True]}
  stopped while suspended: {want: Failed, like: failed, spec: {suspend: true}}
  error: {want: Failed, status: {phase: Error}}
argoproj.io CronWorkflow:
  not yet due: {want: Ready, subresource: false}
  between runs: {want: Ready, status: {active: null, conditions: null, lastScheduledTime: '2026-01-01T00:00:00Z', phase: Active, succeeded: 3, failed: 1}}
  during a run: {want: Ready, like: between runs, status: {active: [{kind: Workflow, name: a}]}}
  invalid: {want: Degraded, like: between runs, conditions: [SpecError=True bad schedule]}
  cannot submit: {want: Degraded, like: between runs, conditions: [SubmissionError=True]}
  suspended: {want: Suspended, subresource: false, spec: {suspend: true}}
  stopped by its strategy: {want: Suspended, like: between runs, status: {phase: Stopped}}
argoproj.io WorkflowTemplate ClusterWorkflowTemplate WorkflowEventBinding:
  any: {want: Passive, subresource: false}
argoproj.io EventBus:
  new: {want: Pending}
  deployed: {want: Ready, conditions: [Configured=True, Deployed=True/JetStream]}
  broken: {want: Degraded, like: deployed, conditions: [Deployed=False/JetStreamStatefulSetFailed]}
argoproj.io EventSource Sensor:
  new: {want: Pending}
  deploying: {want: Pending, conditions: [SourcesProvided=True, Deployed=Unknown]}
  deployed: {want: Ready, like: deploying, conditions: [Deployed=True]}
  no bus: {want: Degraded, like: deploying, conditions: [Deployed=False/EventBusNotFound]}
