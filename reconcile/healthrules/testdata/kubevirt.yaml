# kubevirt/api v1.9.0
kubevirt.io VirtualMachine:
  new: {want: Pending}
  starting: {want: Pending, status: {printableStatus: Starting, created: true}, conditions: [Ready=False/GuestNotRunning]}
  running: {want: Ready, status: {printableStatus: Running, created: true, ready: true}, conditions: [Ready=True, LiveMigratable=False/DisksNotLiveMigratable]}
  needs a restart: {want: Pending, like: running, conditions: [RestartRequired=True]}
  unschedulable: {want: Degraded, like: starting, status: {printableStatus: ErrorUnschedulable}}
  stopped: {want: Suspended, spec: {runStrategy: Halted}, status: {printableStatus: Stopped}, conditions: [Ready=False/VMINotExists]}
  paused: {want: Suspended, like: starting, status: {printableStatus: Paused}, conditions: [Paused=True/PausedByUser]}
