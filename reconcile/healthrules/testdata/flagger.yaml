# fluxcd/flagger v1.44.0
flagger.app Canary:
  new: {want: Pending}
  initializing: {want: Pending, status: {phase: Initializing}, conditions: [Promoted=Unknown/Initializing]}
  initialized: {want: Ready, status: {phase: Initialized}, conditions: [Promoted=True/Initialized]}
  progressing: {want: Pending, status: {phase: Progressing, canaryWeight: 20}, conditions: [Promoted=Unknown/Progressing]}
  finalising: {want: Pending, status: {phase: Finalising}, conditions: [Promoted=Unknown/Finalising]}
  waits for approval: {want: Suspended, status: {phase: WaitingPromotion}, conditions: [Promoted=Unknown/WaitingPromotion]}
  promoted: {want: Ready, status: {phase: Succeeded}, conditions: [Promoted=True/Succeeded]}
  rolled back: {want: Degraded, status: {phase: Failed}, conditions: [Promoted=False/Failed]}
  suspended: {want: Suspended, like: promoted, spec: {suspend: true}}
flagger.app MetricTemplate AlertProvider:
  any: {want: Passive}
