# Altinity/clickhouse-operator release-0.25.6
clickhouse.altinity.com ClickHouseInstallation: &installation
  new: {want: Pending}
  in progress: {want: Pending, status: {status: InProgress}}
  reconciled: {want: Ready, status: {status: Completed, errors: [an earlier error]}}
  aborted: {want: Degraded, status: {status: Aborted}}
  stopped: {want: Suspended, like: reconciled, spec: {stop: 'yes'}}
clickhouse-keeper.altinity.com ClickHouseKeeperInstallation: *installation
