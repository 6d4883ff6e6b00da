# kubernetes-sigs/lws v0.10.0
leaderworkerset.x-k8s.io LeaderWorkerSet:
  new: {want: Pending, spec: {replicas: 2}}
  starting: {want: Pending, like: new, status: {observedGeneration: 1, replicas: 2}, conditions: [Progressing=True/GroupsProgressing]}
  available: {want: Ready, like: starting, status: {readyReplicas: 2, updatedReplicas: 2}, conditions: [Progressing=False/GroupsProgressing, Available=True/AllGroupsReady]}
  updating: {want: Pending, like: available, status: {updatedReplicas: 1}, conditions: [UpdateInProgress=True/GroupsUpdating, Available=False/AllGroupsReady]}
