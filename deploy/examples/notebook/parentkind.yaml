apiVersion: brood.dev/v1alpha1
kind: HealthRule
metadata:
  name: datasets
spec:
  kind: Dataset.notebooks.example.com
  rules:
  - when: object.status.mountError != ""
    state: Degraded
    reason: MountFailed
    message: "${= object.status.mountError }"
  - when: object.status.mountedAt != ""
    state: Ready
    reason: Mounted
  - state: Pending
    reason: Mounting
---
apiVersion: brood.dev/v1alpha1
kind: ParentKind
metadata:
  name: notebook
spec:
  parent: {apiVersion: notebooks.example.com/v1, kind: NotebookSession}
  label: notebooks.example.com/session
  childKinds: [StatefulSet.apps, Pod, Service, Ingress.networking.k8s.io, PersistentVolumeClaim, Dataset.notebooks.example.com]
  minChildren: 5  # the StatefulSet's Pod is its descendant, and is not counted

  overrides:  # the first that matches wins
  - kind: StatefulSet.apps
    when: parent.spec.hibernated
    state: Suspended
    reason: Hibernated
    message: the session is hibernated
  # A StatefulSet with no replicas is Ready, and so is one whose last Pod is still stopping.
  - kind: StatefulSet.apps
    when: child.state == "Ready" && (child.object.spec.replicas == 0 || !child.descendants.exists(p, p.state == "Ready"))
    state: Pending
    reason: Starting
    message: waiting for the session's Pod
  - kind: StatefulSet.apps
    when: >-
      child.descendants.exists(p, p.kind == "Pod" && p.state != "Ready" &&
        (p.object.status.?initContainerStatuses.orValue([]) + p.object.status.?containerStatuses.orValue([]))
          .exists(s, s.restartCount > parent.spec.restartLimit))
    state: Failed
    reason: TooManyRestarts
  - kind: StatefulSet.apps
    when: child.reason == "Unschedulable" && olderThan(child.since, parent.spec.schedulingDeadline)
    state: Failed

  statusTemplate:
    state: >-
      ${= parent.spec.hibernated ? "hibernated"
        : {"Ready": "running", "Degraded": "failing", "Failed": "failed"}[?phase].orValue("starting") }
    # null removes a field.
    error: '${= !parent.spec.hibernated && phase in ["Degraded", "Failed"] ? message : null }'
    failingSince: '${= !parent.spec.hibernated && phase in ["Degraded", "Failed"] ? parent.?status.?failingSince.orValue(now) : null }'
    hibernatedSince: '${= parent.spec.hibernated ? parent.?status.?hibernatedSince.orValue(now) : null }'
    url: >-
      ${= children.filter(c, c.kind == "Ingress").map(c, c.object.spec.rules[0])
            .map(rule, "https://" + rule.host + rule.http.paths[0].path).first() }
    containers:
      ready: >-
        ${= children.map(c, c.descendants).flatten().filter(p, p.kind == "Pod")
              .map(p, p.object.status.?containerStatuses.orValue([])).flatten().filter(s, s.ready).size() }
      total: >-
        ${= children.filter(c, c.kind == "StatefulSet").map(c, c.object.spec.template.spec.containers).flatten().size() }
    initContainers:
      ready: >-
        ${= children.map(c, c.descendants).flatten().filter(p, p.kind == "Pod")
              .map(p, p.object.status.?initContainerStatuses.orValue([])).flatten().filter(s, s.ready).size() }
      total: >-
        ${= children.filter(c, c.kind == "StatefulSet").map(c, c.object.spec.template.spec.?initContainers.orValue([])).flatten().size() }

  conditions: [Ready]
  customConditions:
  - type: RoutingReady
    when: children.exists(c, c.kind == "Ingress" && c.state == "Ready")
    reason: '${= children.filter(c, c.kind == "Ingress").map(c, c.reason).first().orValue("NoIngress") }'
