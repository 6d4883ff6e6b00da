---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: parents.brood.dev
spec:
  group: brood.dev
  names:
    categories:
    - brood
    kind: Parent
    listKind: ParentList
    plural: parents
    singular: parent
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.progress
      name: Progress
      type: string
    - jsonPath: .status.counts.failed
      name: Failed
      type: integer
    - jsonPath: .status.message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Parent shows how a family of objects is doing. Any object with the label
          brood.dev/parent, set to this Parent's name or UID, is its child, and so is
          what its selector matches.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec says which children count, and which Brood creates.
              Every field is optional.
            properties:
              adopt:
                description: |-
                  Adopt takes over the history and the children that an earlier parent of this
                  kind and name has left without an owner, as after a restore or an orphaning delete.
                type: boolean
              childNamespaces:
                description: |-
                  ChildNamespaces lists the other namespaces whose objects may be children.
                  Such a child also needs the label brood.dev/parent-namespace. Whoever
                  reads the parent reads its children's names and messages.
                items:
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  type: string
                maxItems: 256
                type: array
                x-kubernetes-list-type: set
              children:
                description: |-
                  Children are created in the parent's namespace, each once its dependencies
                  are met. Children and groups share one set of names.
                items:
                  description: Child declares one object, or one for each item of
                    forEach.
                  properties:
                    approval:
                      description: Approval holds the child, once its dependencies
                        are met, until `kubectl brood approve`.
                      type: boolean
                    dependsOn:
                      description: |-
                        DependsOn lists the children and groups that must be Ready or Succeeded
                        first, unless runOn says otherwise. A PersistentVolumeClaim need only exist.
                      items:
                        description: StepName is the name of a declared child or group.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      maxItems: 512
                      type: array
                      x-kubernetes-list-type: atomic
                    forEach:
                      description: ForEach makes one instance of the child for each
                        item.
                      maxProperties: 1
                      minProperties: 1
                      properties:
                        expression:
                          description: Expression is a CEL expression over `parent`,
                            `steps` and `round` that gives the list of items.
                          type: string
                        items:
                          description: Items are values of any type. Each instance
                            sees its own as `item`.
                          items:
                            description: Value is any JSON value.
                            x-kubernetes-preserve-unknown-fields: true
                          maxItems: 2000
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                      x-kubernetes-map-type: atomic
                    group:
                      description: Group names the group that the child belongs to.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    job:
                      description: Job is shorthand for a Job with one container.
                      properties:
                        annotations:
                          description: Annotations is a map for the Job and its Pod,
                            merged with the inherited one.
                          x-kubernetes-preserve-unknown-fields: true
                        args:
                          description: Args is a list of arguments. The innermost
                            wins.
                          x-kubernetes-preserve-unknown-fields: true
                        command:
                          description: Command is a list that replaces the image's
                            entry point. The innermost wins.
                          x-kubernetes-preserve-unknown-fields: true
                        container:
                          description: |-
                            Container holds any fields of a container, merged with inherited ones at
                            every depth. The job's other fields win over it.
                          x-kubernetes-preserve-unknown-fields: true
                        env:
                          description: Env is a list as in a container, merged with
                            inherited entries by name.
                          x-kubernetes-preserve-unknown-fields: true
                        envFrom:
                          description: EnvFrom is a list as in a container, appended
                            to the inherited one.
                          x-kubernetes-preserve-unknown-fields: true
                        image:
                          description: Image is the container's image.
                          type: string
                        imagePullPolicy:
                          description: ImagePullPolicy is Always, IfNotPresent or
                            Never.
                          pattern: ^(Always|IfNotPresent|Never)$|\$\{=
                          type: string
                        imagePullSecrets:
                          description: ImagePullSecrets is a list as in a Pod, merged
                            with inherited entries by name.
                          x-kubernetes-preserve-unknown-fields: true
                        labels:
                          description: Labels is a map for the Job and its Pod, merged
                            with the inherited one.
                          x-kubernetes-preserve-unknown-fields: true
                        nodeSelector:
                          description: NodeSelector is a map as in a Pod, merged with
                            the inherited one.
                          x-kubernetes-preserve-unknown-fields: true
                        pod:
                          description: |-
                            Pod holds any fields of a Pod's spec but containers, merged with inherited
                            ones at every depth. The job's other fields win over it.
                          x-kubernetes-preserve-unknown-fields: true
                        resources:
                          description: Resources holds requests and limits as in a
                            container, merged with inherited ones.
                          x-kubernetes-preserve-unknown-fields: true
                        restartPolicy:
                          description: RestartPolicy is Never, the default, or OnFailure.
                          pattern: ^(Never|OnFailure)$|\$\{=
                          type: string
                        serviceAccountName:
                          description: ServiceAccountName is the Pod's service account.
                          type: string
                        timeout:
                          description: Timeout fails a try that takes longer, for
                            example 90m or "1h 30m".
                          maxLength: 1024
                          type: string
                          x-kubernetes-validations:
                          - messageExpression: '''"'' + self + ''" is not a duration:
                              give each number a unit, as in 90m, 1h 30m or 2 weeks
                              3 days'''
                            rule: self.contains('${=') || self.matches('(?i)^ *[+]?(0|([0-9]*[.]?[0-9]*
                              *([nuµμm]s|s(ec(ond)?s?)?|m(in(ute)?s?)?|h((ou)?rs?)?|d(a?ys?)?|w((ee)?ks?)?)[
                              ,]*)+) *$')
                        tolerations:
                          description: Tolerations is a list as in a Pod, appended
                            to the inherited one.
                          x-kubernetes-preserve-unknown-fields: true
                        ttlSecondsAfterFinished:
                          anyOf:
                          - type: integer
                          - type: string
                          description: TTLSecondsAfterFinished deletes the Job that
                            long after it has ended. Its result remains.
                          pattern: \$\{=
                          x-kubernetes-int-or-string: true
                        volumeMounts:
                          description: VolumeMounts is a list as in a container, merged
                            with inherited entries by mountPath.
                          x-kubernetes-preserve-unknown-fields: true
                        volumes:
                          description: Volumes is a list as in a Pod, merged with
                            inherited entries by name.
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-map-type: atomic
                    name:
                      description: Name identifies the child. Under another name it
                        would run again.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    parallelism:
                      description: |-
                        Parallelism is the most instances that may be under way at once. The
                        default is all of them.
                      format: int32
                      minimum: 1
                      type: integer
                    repeat:
                      description: Repeat runs each instance of a run-once child again
                        and again.
                      properties:
                        every:
                          description: |-
                            Every is the time from an instance's last success to its next run, at
                            least 1s: for example 90m, 1.5h or "2 weeks 3 days". It may hold ${= CEL }.
                          maxLength: 1024
                          type: string
                          x-kubernetes-validations:
                          - messageExpression: '''"'' + self + ''" is not a duration:
                              give each number a unit, as in 90m, 1h 30m or 2 weeks
                              3 days'''
                            rule: self.contains('${=') || self.matches('(?i)^ *[+]?(0|([0-9]*[.]?[0-9]*
                              *([nuµμm]s|s(ec(ond)?s?)?|m(in(ute)?s?)?|h((ou)?rs?)?|d(a?ys?)?|w((ee)?ks?)?)[
                              ,]*)+) *$')
                        failureCoolOff:
                          description: |-
                            FailureCoolOff is the time from a failure to the next try. By default it
                            doubles from 10s up to `every`. It may hold ${= CEL }.
                          maxLength: 1024
                          type: string
                          x-kubernetes-validations:
                          - messageExpression: '''"'' + self + ''" is not a duration:
                              give each number a unit, as in 90m, 1h 30m or 2 weeks
                              3 days'''
                            rule: self.contains('${=') || self.matches('(?i)^ *[+]?(0|([0-9]*[.]?[0-9]*
                              *([nuµμm]s|s(ec(ond)?s?)?|m(in(ute)?s?)?|h((ou)?rs?)?|d(a?ys?)?|w((ee)?ks?)?)[
                              ,]*)+) *$')
                      required:
                      - every
                      type: object
                    rerun:
                      description: |-
                        Rerun, if OnChange, runs the step again whenever its rendered object
                        changes, and then the steps that depend on it.
                      enum:
                      - OnChange
                      type: string
                    retries:
                      description: |-
                        Retries is the number of further tries after a failure. Raising it resumes
                        failed and aborted work. A child that repeats is always tried again.
                      format: int32
                      maximum: 100
                      minimum: 0
                      type: integer
                    runOn:
                      description: |-
                        RunOn says how the dependencies of a step that runs once must have ended:
                        all well (Success, the default), in any way (Always), or at least one
                        badly (Failure).
                      enum:
                      - Success
                      - Failure
                      - Always
                      type: string
                    runOnce:
                      description: |-
                        RunOnce treats the template like a Job: each try is a new object, whose
                        result is stored. Jobs, and Pods that do not always restart, need not say so.
                      type: boolean
                    seed:
                      description: |-
                        Seed gives the results of runs from before Brood, so that they are not
                        repeated. It counts only for instances that have no history yet.
                      properties:
                        expression:
                          description: |-
                            Expression is a CEL expression over `parent` that gives such a list, for
                            example from the status that another operator left.
                          type: string
                        runs:
                          description: |-
                            Runs has one entry for each instance that has run. A step that has finished
                            needs only lastSuccess.
                          items:
                            description: SeedRun is the past of one instance.
                            properties:
                              failuresInARow:
                                description: FailuresInARow is the number of failures
                                  since the last success.
                                format: int32
                                minimum: 0
                                type: integer
                              item:
                                description: Item is the instance's item. A child
                                  without forEach has none.
                                x-kubernetes-preserve-unknown-fields: true
                              lastFailure:
                                description: LastFailure is when it last ended badly.
                                format: date-time
                                type: string
                              lastSuccess:
                                description: LastSuccess is when it last ended well.
                                format: date-time
                                type: string
                            type: object
                          maxItems: 2000
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-validations:
                      - message: give either runs or expression
                        rule: '!(has(self.runs) && has(self.expression))'
                    template:
                      description: |-
                        Template is a whole object, whose strings may hold ${= CEL } over `parent`,
                        `item`, `steps` and `round`. Its name is optional.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    updatePolicy:
                      description: |-
                        UpdatePolicy says whether a long-lived child is kept as declared (Apply,
                        the default), or left alone once it exists (Never).
                      enum:
                      - Apply
                      - Never
                      type: string
                    when:
                      description: |-
                        When is a CEL expression over `parent`, `steps`, `round`, and `item` under forEach.
                        Where it is false the child is left out.
                      type: string
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: give either job or template
                    rule: has(self.job) != has(self.template)
                  - message: 'a run-once child is never updated: remove updatePolicy'
                    rule: '!has(self.updatePolicy) || !(has(self.job) || has(self.repeat)
                      || has(self.runOnce) && self.runOnce) || self.updatePolicy ==
                      ''Never'''
                  - message: 'runOn is for steps that do not repeat: remove runOn
                      or repeat'
                    rule: '!has(self.repeat) || !has(self.runOn) || self.runOn ==
                      ''Success'''
                  - message: 'a step that repeats gets changes at its next run: remove
                      rerun'
                    rule: '!has(self.repeat) || !has(self.rerun)'
                maxItems: 256
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              defaults:
                description: Defaults are inherited by every child that has a `job`.
                properties:
                  annotations:
                    description: Annotations is a map for the Job and its Pod, merged
                      with the inherited one.
                    x-kubernetes-preserve-unknown-fields: true
                  args:
                    description: Args is a list of arguments. The innermost wins.
                    x-kubernetes-preserve-unknown-fields: true
                  command:
                    description: Command is a list that replaces the image's entry
                      point. The innermost wins.
                    x-kubernetes-preserve-unknown-fields: true
                  container:
                    description: |-
                      Container holds any fields of a container, merged with inherited ones at
                      every depth. The job's other fields win over it.
                    x-kubernetes-preserve-unknown-fields: true
                  env:
                    description: Env is a list as in a container, merged with inherited
                      entries by name.
                    x-kubernetes-preserve-unknown-fields: true
                  envFrom:
                    description: EnvFrom is a list as in a container, appended to
                      the inherited one.
                    x-kubernetes-preserve-unknown-fields: true
                  image:
                    description: Image is the container's image.
                    type: string
                  imagePullPolicy:
                    description: ImagePullPolicy is Always, IfNotPresent or Never.
                    pattern: ^(Always|IfNotPresent|Never)$|\$\{=
                    type: string
                  imagePullSecrets:
                    description: ImagePullSecrets is a list as in a Pod, merged with
                      inherited entries by name.
                    x-kubernetes-preserve-unknown-fields: true
                  labels:
                    description: Labels is a map for the Job and its Pod, merged with
                      the inherited one.
                    x-kubernetes-preserve-unknown-fields: true
                  nodeSelector:
                    description: NodeSelector is a map as in a Pod, merged with the
                      inherited one.
                    x-kubernetes-preserve-unknown-fields: true
                  pod:
                    description: |-
                      Pod holds any fields of a Pod's spec but containers, merged with inherited
                      ones at every depth. The job's other fields win over it.
                    x-kubernetes-preserve-unknown-fields: true
                  resources:
                    description: Resources holds requests and limits as in a container,
                      merged with inherited ones.
                    x-kubernetes-preserve-unknown-fields: true
                  restartPolicy:
                    description: RestartPolicy is Never, the default, or OnFailure.
                    pattern: ^(Never|OnFailure)$|\$\{=
                    type: string
                  serviceAccountName:
                    description: ServiceAccountName is the Pod's service account.
                    type: string
                  timeout:
                    description: Timeout fails a try that takes longer, for example
                      90m or "1h 30m".
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - messageExpression: '''"'' + self + ''" is not a duration: give
                        each number a unit, as in 90m, 1h 30m or 2 weeks 3 days'''
                      rule: self.contains('${=') || self.matches('(?i)^ *[+]?(0|([0-9]*[.]?[0-9]*
                        *([nuµμm]s|s(ec(ond)?s?)?|m(in(ute)?s?)?|h((ou)?rs?)?|d(a?ys?)?|w((ee)?ks?)?)[
                        ,]*)+) *$')
                  tolerations:
                    description: Tolerations is a list as in a Pod, appended to the
                      inherited one.
                    x-kubernetes-preserve-unknown-fields: true
                  ttlSecondsAfterFinished:
                    anyOf:
                    - type: integer
                    - type: string
                    description: TTLSecondsAfterFinished deletes the Job that long
                      after it has ended. Its result remains.
                    pattern: \$\{=
                    x-kubernetes-int-or-string: true
                  volumeMounts:
                    description: VolumeMounts is a list as in a container, merged
                      with inherited entries by mountPath.
                    x-kubernetes-preserve-unknown-fields: true
                  volumes:
                    description: Volumes is a list as in a Pod, merged with inherited
                      entries by name.
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-map-type: atomic
              groups:
                description: Groups give several children one name, dependencies and
                  defaults.
                items:
                  description: Group gives several children one name, dependencies
                    and defaults.
                  properties:
                    defaults:
                      description: Defaults are inherited by every member that has
                        a `job`, and override the parent's.
                      properties:
                        annotations:
                          description: Annotations is a map for the Job and its Pod,
                            merged with the inherited one.
                          x-kubernetes-preserve-unknown-fields: true
                        args:
                          description: Args is a list of arguments. The innermost
                            wins.
                          x-kubernetes-preserve-unknown-fields: true
                        command:
                          description: Command is a list that replaces the image's
                            entry point. The innermost wins.
                          x-kubernetes-preserve-unknown-fields: true
                        container:
                          description: |-
                            Container holds any fields of a container, merged with inherited ones at
                            every depth. The job's other fields win over it.
                          x-kubernetes-preserve-unknown-fields: true
                        env:
                          description: Env is a list as in a container, merged with
                            inherited entries by name.
                          x-kubernetes-preserve-unknown-fields: true
                        envFrom:
                          description: EnvFrom is a list as in a container, appended
                            to the inherited one.
                          x-kubernetes-preserve-unknown-fields: true
                        image:
                          description: Image is the container's image.
                          type: string
                        imagePullPolicy:
                          description: ImagePullPolicy is Always, IfNotPresent or
                            Never.
                          pattern: ^(Always|IfNotPresent|Never)$|\$\{=
                          type: string
                        imagePullSecrets:
                          description: ImagePullSecrets is a list as in a Pod, merged
                            with inherited entries by name.
                          x-kubernetes-preserve-unknown-fields: true
                        labels:
                          description: Labels is a map for the Job and its Pod, merged
                            with the inherited one.
                          x-kubernetes-preserve-unknown-fields: true
                        nodeSelector:
                          description: NodeSelector is a map as in a Pod, merged with
                            the inherited one.
                          x-kubernetes-preserve-unknown-fields: true
                        pod:
                          description: |-
                            Pod holds any fields of a Pod's spec but containers, merged with inherited
                            ones at every depth. The job's other fields win over it.
                          x-kubernetes-preserve-unknown-fields: true
                        resources:
                          description: Resources holds requests and limits as in a
                            container, merged with inherited ones.
                          x-kubernetes-preserve-unknown-fields: true
                        restartPolicy:
                          description: RestartPolicy is Never, the default, or OnFailure.
                          pattern: ^(Never|OnFailure)$|\$\{=
                          type: string
                        serviceAccountName:
                          description: ServiceAccountName is the Pod's service account.
                          type: string
                        timeout:
                          description: Timeout fails a try that takes longer, for
                            example 90m or "1h 30m".
                          maxLength: 1024
                          type: string
                          x-kubernetes-validations:
                          - messageExpression: '''"'' + self + ''" is not a duration:
                              give each number a unit, as in 90m, 1h 30m or 2 weeks
                              3 days'''
                            rule: self.contains('${=') || self.matches('(?i)^ *[+]?(0|([0-9]*[.]?[0-9]*
                              *([nuµμm]s|s(ec(ond)?s?)?|m(in(ute)?s?)?|h((ou)?rs?)?|d(a?ys?)?|w((ee)?ks?)?)[
                              ,]*)+) *$')
                        tolerations:
                          description: Tolerations is a list as in a Pod, appended
                            to the inherited one.
                          x-kubernetes-preserve-unknown-fields: true
                        ttlSecondsAfterFinished:
                          anyOf:
                          - type: integer
                          - type: string
                          description: TTLSecondsAfterFinished deletes the Job that
                            long after it has ended. Its result remains.
                          pattern: \$\{=
                          x-kubernetes-int-or-string: true
                        volumeMounts:
                          description: VolumeMounts is a list as in a container, merged
                            with inherited entries by mountPath.
                          x-kubernetes-preserve-unknown-fields: true
                        volumes:
                          description: Volumes is a list as in a Pod, merged with
                            inherited entries by name.
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-map-type: atomic
                    dependsOn:
                      description: DependsOn lists the children and groups that every
                        member waits for.
                      items:
                        description: StepName is the name of a declared child or group.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      maxItems: 512
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: Name is what children give as their `group`, or
                        list in `dependsOn`.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              keepResult:
                description: |-
                  KeepResult keeps a Succeeded or Failed status when the children are
                  cleaned up, until the parent's spec changes or unfinished work appears.
                  A failed Job that is cleaned up before the others end is forgotten.
                type: boolean
              minChildren:
                description: |-
                  MinChildren keeps the parent Pending while it has fewer children.
                  The default is 1, or 0 when children are declared.
                format: int32
                minimum: 0
                type: integer
              overrides:
                description: |-
                  Overrides change how some children count, for this parent only. For each
                  child, the first that matches wins.
                items:
                  description: |-
                    Override changes how some of one parent's children count. It comes after
                    health and causes, and never changes the result of a declared Job or Pod, or
                    one that is stored.
                  properties:
                    ignore:
                      description: Ignore leaves the child uncounted.
                      type: boolean
                    kind:
                      description: Kind is the children's kind, as Kind or Kind.group.
                        The default is any.
                      maxLength: 317
                      type: string
                    message:
                      description: Message replaces the child's message. It may hold
                        ${= CEL }.
                      type: string
                    reason:
                      description: Reason replaces the child's reason. It may hold
                        ${= CEL }.
                      type: string
                    state:
                      description: State replaces the child's state.
                      enum:
                      - Pending
                      - Running
                      - Ready
                      - Succeeded
                      - Degraded
                      - Failed
                      - Suspended
                      - Unknown
                      - Aborted
                      type: string
                    when:
                      description: |-
                        When is a CEL expression over `parent` and `child`. If it reads a missing
                        field, the override does not match. The default is true.
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: 'give either ignore: true, or some of state, reason and
                      message'
                    rule: (has(self.ignore) && self.ignore) != (has(self.state) ||
                      has(self.reason) || has(self.message))
                  - message: 'only a declared child that will not start is Aborted:
                      use Failed'
                    rule: '!has(self.state) || self.state != ''Aborted'''
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              roundTimeout:
                description: |-
                  RoundTimeout cancels a round that takes longer, not counting the time for
                  which the parent is suspended. It may hold ${= CEL } over `parent`.
                maxLength: 1024
                type: string
                x-kubernetes-validations:
                - messageExpression: '''"'' + self + ''" is not a duration: give each
                    number a unit, as in 90m, 1h 30m or 2 weeks 3 days'''
                  rule: self.contains('${=') || self.matches('(?i)^ *[+]?(0|([0-9]*[.]?[0-9]*
                    *([nuµμm]s|s(ec(ond)?s?)?|m(in(ute)?s?)?|h((ou)?rs?)?|d(a?ys?)?|w((ee)?ks?)?)[
                    ,]*)+) *$')
              schedule:
                description: |-
                  Schedule starts a round, one pass over the steps that run once, at each
                  firing. Without it there is one round, which starts at once.
                properties:
                  cron:
                    description: |-
                      Cron is a schedule as in a CronJob, such as "0 2 * * *" or @hourly. An
                      expression that gives none leaves the parent without a schedule.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: give five fields (minute, hour, day of month, month,
                        day of week) as in '0 2 * * *', or a word such as @daily;
                        a zone goes in timeZone
                      rule: self.contains('${=') || self.matches('^ *([^ @=]+( +[^
                        ]+){4}|@(yearly|annually|monthly|weekly|daily|midnight|hourly|every
                        [0-9.a-zµ]+)) *$')
                    - message: the minute field takes 0 to 59
                      rule: self.contains('${=') || !self.matches('^ *[^ @]+( +[^
                        ]+){4} *$') || self.matches('(?i)^ *([^ ]+ +){0}(([*?]|[0-5]?[0-9])(/[0-9]+)?[-,])*([*?]|[0-5]?[0-9])(/[0-9]+)?(
                        |$)')
                    - message: the hour field takes 0 to 23
                      rule: self.contains('${=') || !self.matches('^ *[^ @]+( +[^
                        ]+){4} *$') || self.matches('(?i)^ *([^ ]+ +){1}(([*?]|[01]?[0-9]|2[0-3])(/[0-9]+)?[-,])*([*?]|[01]?[0-9]|2[0-3])(/[0-9]+)?(
                        |$)')
                    - message: the day-of-month field takes 1 to 31
                      rule: self.contains('${=') || !self.matches('^ *[^ @]+( +[^
                        ]+){4} *$') || self.matches('(?i)^ *([^ ]+ +){2}(([*?]|0?[1-9]|[12][0-9]|3[01])(/[0-9]+)?[-,])*([*?]|0?[1-9]|[12][0-9]|3[01])(/[0-9]+)?(
                        |$)')
                    - message: the month field takes 1 to 12, or jan to dec
                      rule: self.contains('${=') || !self.matches('^ *[^ @]+( +[^
                        ]+){4} *$') || self.matches('(?i)^ *([^ ]+ +){3}(([*?]|0?[1-9]|1[0-2]|[a-z]{3})(/[0-9]+)?[-,])*([*?]|0?[1-9]|1[0-2]|[a-z]{3})(/[0-9]+)?(
                        |$)')
                    - message: the day-of-week field takes 0 to 6, or sun to sat
                      rule: self.contains('${=') || !self.matches('^ *[^ @]+( +[^
                        ]+){4} *$') || self.matches('(?i)^ *([^ ]+ +){4}(([*?]|0?[0-6]|[a-z]{3})(/[0-9]+)?[-,])*([*?]|0?[0-6]|[a-z]{3})(/[0-9]+)?(
                        |$)')
                  overlap:
                    description: |-
                      Overlap says what a firing does during a round: nothing (Skip, the
                      default), or cancel that round and start the next (Replace).
                    enum:
                    - Skip
                    - Replace
                    type: string
                  startingDeadline:
                    description: |-
                      StartingDeadline drops a firing that cannot be served within this time. By
                      default the latest firing that was missed is served however late.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - messageExpression: '''"'' + self + ''" is not a duration: give
                        each number a unit, as in 90m, 1h 30m or 2 weeks 3 days'''
                      rule: self.contains('${=') || self.matches('(?i)^ *[+]?(0|([0-9]*[.]?[0-9]*
                        *([nuµμm]s|s(ec(ond)?s?)?|m(in(ute)?s?)?|h((ou)?rs?)?|d(a?ys?)?|w((ee)?ks?)?)[
                        ,]*)+) *$')
                  timeZone:
                    description: TimeZone is a name such as Europe/Berlin. The default
                      is UTC.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: give the name of a time zone, such as Europe/Berlin
                      rule: self.contains('${=') || self != 'Local' && !self.contains(':')
                        && timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0
                required:
                - cron
                type: object
                x-kubernetes-map-type: atomic
              selector:
                description: |-
                  Selector makes children of the objects in this namespace that it matches,
                  besides those with the label. It covers the kinds that the ClusterRole view
                  can list. Brood never changes an object because it is selected.
                properties:
                  matchExpressions:
                    description: MatchExpressions are further requirements, which
                      must all be met.
                    items:
                      description: LabelRequirement relates a label's key to values.
                      properties:
                        key:
                          description: Key is the label's key.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          description: Operator is In, NotIn, Exists or DoesNotExist.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: Values are those of In and NotIn.
                          items:
                            description: LabelValue is the value of a label.
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 256
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values, and Exists and DoesNotExist
                          take none
                        rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                          && size(self.values) > 0)
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      description: LabelValue is the value of a label.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      type: string
                    description: MatchLabels are the labels that an object must have.
                    maxProperties: 64
                    type: object
                    x-kubernetes-validations:
                    - message: 'a key is no label key: write it like app or example.com/app'
                      rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: 'a selector has only matchLabels and matchExpressions:
                    put the labels under matchLabels'
                  rule: 'size(dyn(self)) == (has(self.matchLabels) ? 1 : 0) + (has(self.matchExpressions)
                    ? 1 : 0)'
              suspend:
                description: |-
                  Suspend starts nothing new, and leaves what runs. The annotation
                  brood.dev/suspend: "true" does the same for one parent of any kind.
                type: boolean
              suspendWhen:
                description: |-
                  SuspendWhen is a CEL expression over `parent` that suspends it while true.
                  A missing field counts as false.
                type: string
            type: object
          status:
            default:
              observedGeneration: 0
            description: |-
              Status is rebuilt by Brood from the children. Until then its
              observedGeneration is 0, which tells deployment tools to wait.
            properties:
              conditions:
                description: |-
                  Conditions are Ready (the phase is Ready or Succeeded), Complete
                  (Succeeded) and Stalled (Failed).
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              counts:
                description: Counts gives the number of children in each state.
                properties:
                  aborted:
                    description: Aborted children are declared, and will not start.
                    format: int32
                    type: integer
                  degraded:
                    description: Degraded children are broken now, and may recover.
                    format: int32
                    type: integer
                  failed:
                    description: Failed children ended badly.
                    format: int32
                    type: integer
                  pending:
                    description: Pending children are not yet as desired.
                    format: int32
                    type: integer
                  ready:
                    description: Ready children are long-lived and as desired.
                    format: int32
                    type: integer
                  running:
                    description: Running children do work that will end.
                    format: int32
                    type: integer
                  succeeded:
                    description: Succeeded children ended well.
                    format: int32
                    type: integer
                  suspended:
                    description: Suspended children are paused on purpose.
                    format: int32
                    type: integer
                  total:
                    description: Total is the number of children that count.
                    format: int32
                    type: integer
                  unknown:
                    description: Unknown children cannot be judged.
                    format: int32
                    type: integer
                required:
                - aborted
                - degraded
                - failed
                - pending
                - ready
                - running
                - succeeded
                - suspended
                - total
                - unknown
                type: object
              kinds:
                description: |-
                  Kinds lists the kinds of the children, as Kind.group. While one of them
                  cannot be read, its children are not taken for deleted.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              message:
                description: Message gives the main reason for the phase.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              phase:
                description: Phase is the state of the family as a whole.
                enum:
                - Pending
                - Running
                - Ready
                - Succeeded
                - Degraded
                - Failed
                - Suspended
                - Unknown
                - Aborted
                type: string
              problems:
                description: |-
                  Problems lists at most 10 children that are not Ready, Succeeded or
                  Running, the worst first.
                items:
                  description: ChildStatus names a child and says how it is doing.
                  properties:
                    apiGroup:
                      description: APIGroup is the child's API group, empty for the
                        core group.
                      type: string
                    kind:
                      description: Kind is the child's kind.
                      type: string
                    message:
                      description: Message gives the detail.
                      type: string
                    name:
                      description: Name is the child's name.
                      type: string
                    namespace:
                      description: Namespace is the child's namespace, empty for a
                        cluster-scoped child.
                      type: string
                    reason:
                      description: Reason names what decided the state.
                      type: string
                    state:
                      description: State is the child's state.
                      enum:
                      - Pending
                      - Running
                      - Ready
                      - Succeeded
                      - Degraded
                      - Failed
                      - Suspended
                      - Unknown
                      - Aborted
                      type: string
                  required:
                  - kind
                  - name
                  - state
                  type: object
                maxItems: 10
                type: array
                x-kubernetes-list-type: atomic
              progress:
                description: Progress is the number of Ready and Succeeded children,
                  out of all.
                type: string
            type: object
        type: object
    selectableFields:
    - jsonPath: .status.phase
    served: true
    storage: true
    subresources:
      status: {}
