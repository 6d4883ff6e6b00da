# full:         reads every kind, writes statuses and creates declared children.
# observe-only: the same, but may create no child.
# namespaced:   like full, with Roles in `namespaces` and no cluster-wide right.
mode: full

# The namespaces to serve. The default is all, or in namespaced mode the release's own.
namespaces: []

# The kinds to watch for children, as PLURAL.GROUP. The default is every kind, or
# in namespaced mode the usual workloads. There, Brood may read just these.
childKinds: []

# The kinds that a Parent's selector covers, as PLURAL.GROUP, or [none]. The default
# is those that the ClusterRole view can list, or in namespaced mode childKinds.
selectorKinds: []

# Read Pods and Warning Events, once a child is in trouble, to name its cause.
# In namespaced mode, that takes pods and replicasets.apps among childKinds.
explain: true

# ParentKinds and HealthRules for --config, as YAML text: --set-file config=FILE.
config: ""

# Further RBAC rules for Brood, such as those that kubectl brood rbac prints.
extraRules: []

# Further flags, such as --workers=16.
extraArgs: []

# Keep a journal for brood replay in /journal, for as long as the Pod lives.
journal: false

# Add metrics for each parent, which name it to whoever can reach the metrics port.
parentMetrics: false

image:
  repository: brood
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 512Mi}

podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
