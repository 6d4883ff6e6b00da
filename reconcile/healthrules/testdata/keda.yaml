# kedacore/keda v2.20.2
keda.sh ScaledObject ScaledJob:
  new: {want: Pending}
  initialized: {want: Pending, conditions: [Ready=Unknown, Active=Unknown, Fallback=Unknown, Paused=Unknown]}
  idle: {want: Ready, like: initialized, conditions: [Ready=True/ScaledObjectReady, Active=False/ScalerNotActive, Fallback=False/NoFallbackFound]}
  active: {want: Ready, like: idle, conditions: [Active=True/ScalerActive], status: {health: {s0: {status: Happy, numberOfFailures: 0}}}}
  cooling down: {want: Ready, like: idle, conditions: [Active=False/ScalerCooldown, Paused=False/ScaledObjectUnpaused]}
  no target: {want: Degraded, like: initialized, conditions: [Ready=False/ScaledObjectCheckFailed, Active=Unknown/UnknownState]}
  one trigger fails: {want: Degraded, like: idle, conditions: [Ready=Unknown/PartialTriggerError]}
  falling back: {want: Degraded, like: idle, conditions: [Fallback=True/FallbackExists]}
  paused: {want: Suspended, like: idle, conditions: [Paused=True/ScaledObjectPaused]}
keda.sh TriggerAuthentication ClusterTriggerAuthentication:
  unused: {want: Passive}
  used: {want: Passive, status: {scaledobjects: web}}
