# volcano-sh/apis v1.15.0
batch.volcano.sh Job:
  new: {want: Pending}
  pending: {want: Pending, status: {state: {phase: Pending}}}
  running: {want: Running, status: {state: {phase: Running}, running: 2}}
  completing: {want: Running, status: {state: {phase: Completing}}}
  aborted until resumed: {want: Suspended, status: {state: {phase: Aborted}}}
  completed: {want: Succeeded, status: {state: {phase: Completed}}}
  terminated: {want: Failed, status: {state: {phase: Terminated}}}
  failed: {want: Failed, status: {state: {phase: Failed}}}
scheduling.volcano.sh Queue:
  new: {want: Pending}
  open: {want: Ready, status: {state: Open}}
  closed: {want: Suspended, status: {state: Closed}}
