# kserve/kserve v0.20.0
serving.kserve.io InferenceService:
  new: {want: Pending}
  ready:
    want: Ready
    status: {observedGeneration: 1, modelStatus: {transitionStatus: UpToDate, states: {activeModelState: Loaded, targetModelState: Loaded}}}
    conditions: [Ready=True, PredictorReady=True, IngressReady=True, {type: Stopped, status: 'False', severity: Info}]
  loading: {want: Pending, like: ready, status: {modelStatus: {transitionStatus: InProgress, states: {targetModelState: Loading}}}}
  cannot load: {want: Degraded, like: ready, status: {modelStatus: {transitionStatus: BlockedByFailedLoad, states: {targetModelState: FailedToLoad}}}}
  stopped: {want: Suspended, like: ready, conditions: [Ready=False/Stopped, Stopped=True]}
serving.kserve.io ServingRuntime ClusterServingRuntime:
  any: {want: Passive, subresource: false}
