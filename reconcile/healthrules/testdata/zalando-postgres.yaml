# zalando/postgres-operator v2.0.1
acid.zalan.do postgresql:
  new: {want: Pending}
  creating: {want: Pending, status: {PostgresClusterStatus: Creating}}
  running: {want: Ready, status: {PostgresClusterStatus: Running}}
  updating: {want: Pending, status: {PostgresClusterStatus: Updating}}
  broken: {want: Degraded, status: {PostgresClusterStatus: SyncFailed}}
