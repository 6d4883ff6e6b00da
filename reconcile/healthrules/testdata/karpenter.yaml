# kubernetes-sigs/karpenter v1.14.1, aws/karpenter-provider-aws at 1d927085d
karpenter.sh NodeClaim:
  new: {want: Pending}
  launched: {want: Pending, conditions: [Launched=True/Launched@1, Registered=Unknown/NodeNotFound@1, Initialized=Unknown/NodeNotFound@1, Ready=Unknown/ReconcilingDependents@1]}
  only milestones: {want: Pending, conditions: [Launched=True/Launched, Registered=True/Registered]}
  ready: {want: Ready, conditions: [Launched=True/Launched@1, Registered=True/Registered@1, Initialized=True/Initialized@1, Ready=True/Ready@1]}
  consolidatable: {want: Ready, like: ready, conditions: [Consolidatable=True/Consolidatable@1, ConsistentStateFound=True/ConsistentStateFound@1]}
  drifted: {want: Ready, like: ready, conditions: [Drifted=True/NodeClassDrift@1]}
  being replaced: {want: Pending, like: drifted, conditions: [DisruptionReason=True/Drifted@1]}
  launch fails: {want: Degraded, says: quota, like: launched, conditions: [Launched=Unknown/LaunchFailed@1 over quota]}
  two nodes: {want: Degraded, like: launched, conditions: [Registered=False/MultipleNodesFound@1, Ready=False/UnhealthyDependents@1]}
karpenter.sh NodePool:
  new: {want: Pending}
  no node yet: {want: Ready, conditions: [ValidationSucceeded=True@1, NodeClassReady=True@1, Ready=True/Ready@1, NodeRegistrationHealthy=Unknown/AwaitingReconciliation@1]}
  ready: {want: Ready, like: no node yet, conditions: [NodeRegistrationHealthy=True@1], status: {nodes: 2}}
  class not checked yet: {want: Pending, like: no node yet, conditions: [NodeClassReady=False/NodeClassReadinessUnknown@1, Ready=False/UnhealthyDependents@1]}
  no class: {want: Degraded, like: no node yet, conditions: [NodeClassReady=False/NodeClassNotFound@1, Ready=False/UnhealthyDependents@1]}
  nodes do not join: {want: Degraded, like: ready, conditions: [NodeRegistrationHealthy=False/RegistrationFailed@1]}
karpenter.k8s.aws EC2NodeClass:
  new: {want: Pending}
  ready: {want: Ready, conditions: [AMIsReady=True@1, SubnetsReady=True@1, ValidationSucceeded=True@1, Ready=True/Ready@1]}
  no subnets: {want: Degraded, like: ready, conditions: [SubnetsReady=False/SubnetsNotFound@1, Ready=False/UnhealthyDependents@1]}
