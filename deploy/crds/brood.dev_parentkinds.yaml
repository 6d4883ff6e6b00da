---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: parentkinds.brood.dev
spec:
  group: brood.dev
  names:
    categories:
    - brood
    kind: ParentKind
    listKind: ParentKindList
    plural: parentkinds
    singular: parentkind
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.parent.kind
      name: Parent
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ParentKind makes the objects of an existing kind parents, with no change to
          their CRD. Of two ParentKinds for one kind, the older wins.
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
            description: Spec names the kind, its children, and the status to keep.
            properties:
              adopt:
                description: |-
                  Adopt takes over the history and the children that an earlier parent of this
                  kind and name has left without an owner, as after a restore or an orphaning delete.
                type: boolean
              childKinds:
                description: |-
                  ChildKinds lists the kinds to watch, as Kind.group or in any of kubectl's
                  spellings. The default is every kind.
                items:
                  maxLength: 317
                  minLength: 1
                  type: string
                maxItems: 256
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              childNamespaces:
                description: |-
                  ChildNamespaces lists the namespaces, other than a parent's own, whose
                  objects may be children; "*" is all of them. A cluster-scoped parent has
                  namespaced children from these only.
                items:
                  maxLength: 63
                  pattern: ^(\*|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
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
              conditions:
                description: |-
                  Conditions lists the conditions to keep in status.conditions, besides
                  those of other writers.
                items:
                  enum:
                  - Ready
                  - Complete
                  - Stalled
                  type: string
                type: array
                x-kubernetes-list-type: set
              customConditions:
                description: |-
                  CustomConditions are further conditions to keep in status.conditions, each
                  decided by an expression.
                items:
                  description: |-
                    CustomCondition is a condition that an expression decides. Its expressions
                    see what those of a statusTemplate do, except `now`.
                  properties:
                    message:
                      description: Message may hold ${= CEL }.
                      type: string
                    reason:
                      description: Reason is one word, and may hold ${= CEL }. The
                        default is Satisfied or NotSatisfied.
                      type: string
                    type:
                      description: Type is the condition's type. It cannot also be
                        in spec.conditions.
                      maxLength: 316
                      minLength: 1
                      type: string
                    when:
                      description: |-
                        When is a CEL expression that gives the status. The status is False if it
                        reads a missing field, and Unknown if it fails otherwise.
                      minLength: 1
                      type: string
                  required:
                  - type
                  - when
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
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
              hook:
                description: Hook hands the status and the children to an HTTP server
                  of yours.
                properties:
                  caBundle:
                    description: |-
                      CABundle holds the PEM certificates, in base64, that an HTTPS hook's must
                      be signed by. The default is the system's.
                    format: byte
                    type: string
                  childVersions:
                    additionalProperties:
                      type: string
                    description: |-
                      ChildVersions maps a kind in childKinds to the version, such as v1, at which
                      the hook gets and gives it. The default is the server's preferred one. It
                      needs compatibility.
                    maxProperties: 256
                    type: object
                  compatibility:
                    description: |-
                      Compatibility, if Metacontroller, gives a hook and its children the rules of
                      a CompositeController, and takes over the children that one has left.
                    enum:
                    - Metacontroller
                    type: string
                  customize:
                    description: |-
                      Customize names the related objects that the other hooks receive. It needs
                      compatibility.
                    properties:
                      authorization:
                        description: Authorization gives the header of that name.
                        properties:
                          password:
                            description: Password goes with username.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                          scheme:
                            description: Scheme comes before the token. The default
                              is Bearer.
                            type: string
                          token:
                            description: Token is sent without the white space around
                              it.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                          username:
                            description: Username is for basic authentication.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                        type: object
                      caBundle:
                        description: CABundle overrides the hook's caBundle.
                        format: byte
                        type: string
                      caBundleFrom:
                        description: CABundleFrom reads the certificates from a Secret
                          or a ConfigMap instead.
                        properties:
                          key:
                            description: Key is the key in its data.
                            minLength: 1
                            type: string
                          kind:
                            description: Kind is the object's kind. The default is
                              Secret.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                          name:
                            description: Name is the object's name.
                            minLength: 1
                            type: string
                          namespace:
                            description: Namespace is the object's namespace.
                            minLength: 1
                            type: string
                        required:
                        - key
                        - name
                        - namespace
                        type: object
                      clientCertificate:
                        description: ClientCertificate is presented to an HTTPS hook.
                        properties:
                          certificate:
                            description: Certificate may be followed by its chain.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                          privateKey:
                            description: PrivateKey is the certificate's key.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                        required:
                        - certificate
                        - privateKey
                        type: object
                      strict:
                        description: Strict refuses a reply that has an unknown field.
                        type: boolean
                      timeout:
                        description: Timeout overrides the hook's timeout.
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - messageExpression: '''"'' + self + ''" is not a duration:
                            give each number a unit, as in 90m, 1h 30m or 2 weeks
                            3 days'''
                          rule: self.contains('${=') || self.matches('(?i)^ *[+]?(0|([0-9]*[.]?[0-9]*
                            *([nuµμm]s|s(ec(ond)?s?)?|m(in(ute)?s?)?|h((ou)?rs?)?|d(a?ys?)?|w((ee)?ks?)?)[
                            ,]*)+) *$')
                      url:
                        description: URL receives a JSON POST. Redirects are not followed.
                        pattern: ^https?://
                        type: string
                      version:
                        description: |-
                          Version is the wire format's version. In v2, every namespaced object of a
                          request is named namespace/name. The default is v1.
                        enum:
                        - v1
                        - v2
                        type: string
                    required:
                    - url
                    type: object
                  finalize:
                    description: |-
                      Finalize is called instead once the parent is being deleted. Brood holds
                      the parent by a finalizer until it answers `finalized: true`.
                    properties:
                      authorization:
                        description: Authorization gives the header of that name.
                        properties:
                          password:
                            description: Password goes with username.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                          scheme:
                            description: Scheme comes before the token. The default
                              is Bearer.
                            type: string
                          token:
                            description: Token is sent without the white space around
                              it.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                          username:
                            description: Username is for basic authentication.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                        type: object
                      caBundle:
                        description: CABundle overrides the hook's caBundle.
                        format: byte
                        type: string
                      caBundleFrom:
                        description: CABundleFrom reads the certificates from a Secret
                          or a ConfigMap instead.
                        properties:
                          key:
                            description: Key is the key in its data.
                            minLength: 1
                            type: string
                          kind:
                            description: Kind is the object's kind. The default is
                              Secret.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                          name:
                            description: Name is the object's name.
                            minLength: 1
                            type: string
                          namespace:
                            description: Namespace is the object's namespace.
                            minLength: 1
                            type: string
                        required:
                        - key
                        - name
                        - namespace
                        type: object
                      clientCertificate:
                        description: ClientCertificate is presented to an HTTPS hook.
                        properties:
                          certificate:
                            description: Certificate may be followed by its chain.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                          privateKey:
                            description: PrivateKey is the certificate's key.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                        required:
                        - certificate
                        - privateKey
                        type: object
                      strict:
                        description: Strict refuses a reply that has an unknown field.
                        type: boolean
                      timeout:
                        description: Timeout overrides the hook's timeout.
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - messageExpression: '''"'' + self + ''" is not a duration:
                            give each number a unit, as in 90m, 1h 30m or 2 weeks
                            3 days'''
                          rule: self.contains('${=') || self.matches('(?i)^ *[+]?(0|([0-9]*[.]?[0-9]*
                            *([nuµμm]s|s(ec(ond)?s?)?|m(in(ute)?s?)?|h((ou)?rs?)?|d(a?ys?)?|w((ee)?ks?)?)[
                            ,]*)+) *$')
                      url:
                        description: URL receives a JSON POST. Redirects are not followed.
                        pattern: ^https?://
                        type: string
                      version:
                        description: |-
                          Version is the wire format's version. In v2, every namespaced object of a
                          request is named namespace/name. The default is v1.
                        enum:
                        - v1
                        - v2
                        type: string
                    required:
                    - url
                    type: object
                  generateSelector:
                    description: |-
                      GenerateSelector selects children by the label controller-uid, which Brood
                      gives them, and not by the parent's spec.selector. It needs compatibility.
                    type: boolean
                  ignoreStatusChanges:
                    description: IgnoreStatusChanges keeps the status that a hook
                      gives from bringing another call.
                    type: boolean
                  resyncPeriod:
                    description: |-
                      ResyncPeriod is the longest time between two calls for one parent. The
                      default is to call only when something changes.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - messageExpression: '''"'' + self + ''" is not a duration: give
                        each number a unit, as in 90m, 1h 30m or 2 weeks 3 days'''
                      rule: self.contains('${=') || self.matches('(?i)^ *[+]?(0|([0-9]*[.]?[0-9]*
                        *([nuµμm]s|s(ec(ond)?s?)?|m(in(ute)?s?)?|h((ou)?rs?)?|d(a?ys?)?|w((ee)?ks?)?)[
                        ,]*)+) *$')
                  secretData:
                    description: |-
                      SecretData sends Secrets whole, children and related ones alike. The default
                      is their metadata. It needs compatibility.
                    type: boolean
                  sync:
                    description: Sync is called with a parent and its children whenever
                      either changes.
                    properties:
                      authorization:
                        description: Authorization gives the header of that name.
                        properties:
                          password:
                            description: Password goes with username.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                          scheme:
                            description: Scheme comes before the token. The default
                              is Bearer.
                            type: string
                          token:
                            description: Token is sent without the white space around
                              it.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                          username:
                            description: Username is for basic authentication.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                        type: object
                      caBundle:
                        description: CABundle overrides the hook's caBundle.
                        format: byte
                        type: string
                      caBundleFrom:
                        description: CABundleFrom reads the certificates from a Secret
                          or a ConfigMap instead.
                        properties:
                          key:
                            description: Key is the key in its data.
                            minLength: 1
                            type: string
                          kind:
                            description: Kind is the object's kind. The default is
                              Secret.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                          name:
                            description: Name is the object's name.
                            minLength: 1
                            type: string
                          namespace:
                            description: Namespace is the object's namespace.
                            minLength: 1
                            type: string
                        required:
                        - key
                        - name
                        - namespace
                        type: object
                      clientCertificate:
                        description: ClientCertificate is presented to an HTTPS hook.
                        properties:
                          certificate:
                            description: Certificate may be followed by its chain.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                          privateKey:
                            description: PrivateKey is the certificate's key.
                            properties:
                              key:
                                description: Key is the key in its data.
                                minLength: 1
                                type: string
                              kind:
                                description: Kind is the object's kind. The default
                                  is Secret.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              name:
                                description: Name is the object's name.
                                minLength: 1
                                type: string
                              namespace:
                                description: Namespace is the object's namespace.
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            - namespace
                            type: object
                        required:
                        - certificate
                        - privateKey
                        type: object
                      strict:
                        description: Strict refuses a reply that has an unknown field.
                        type: boolean
                      timeout:
                        description: Timeout overrides the hook's timeout.
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - messageExpression: '''"'' + self + ''" is not a duration:
                            give each number a unit, as in 90m, 1h 30m or 2 weeks
                            3 days'''
                          rule: self.contains('${=') || self.matches('(?i)^ *[+]?(0|([0-9]*[.]?[0-9]*
                            *([nuµμm]s|s(ec(ond)?s?)?|m(in(ute)?s?)?|h((ou)?rs?)?|d(a?ys?)?|w((ee)?ks?)?)[
                            ,]*)+) *$')
                      url:
                        description: URL receives a JSON POST. Redirects are not followed.
                        pattern: ^https?://
                        type: string
                      version:
                        description: |-
                          Version is the wire format's version. In v2, every namespaced object of a
                          request is named namespace/name. The default is v1.
                        enum:
                        - v1
                        - v2
                        type: string
                    required:
                    - url
                    type: object
                  timeout:
                    description: Timeout bounds one call. The default is 10s.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - messageExpression: '''"'' + self + ''" is not a duration: give
                        each number a unit, as in 90m, 1h 30m or 2 weeks 3 days'''
                      rule: self.contains('${=') || self.matches('(?i)^ *[+]?(0|([0-9]*[.]?[0-9]*
                        *([nuµμm]s|s(ec(ond)?s?)?|m(in(ute)?s?)?|h((ou)?rs?)?|d(a?ys?)?|w((ee)?ks?)?)[
                        ,]*)+) *$')
                  updatePolicies:
                    description: |-
                      UpdatePolicies says, by kind, what happens to an existing child when the hook
                      wants it otherwise. Children of other kinds are left alone.
                    items:
                      description: KindUpdatePolicy is the update policy of one kind
                        of child.
                      properties:
                        kind:
                          description: Kind is one of the ParentKind's childKinds.
                          maxLength: 317
                          minLength: 1
                          type: string
                        rolling:
                          description: |-
                            Rolling updates one child at a time, in the order of the reply, each once
                            those before it are up to date and pass their status checks.
                          type: boolean
                        statusChecks:
                          description: StatusChecks are the conditions that a child
                            must have for a rolling update to go on.
                          items:
                            description: StatusCheck is a condition that a child must
                              have.
                            properties:
                              reason:
                                description: Reason is the reason that it must have.
                                  The default is any.
                                type: string
                              status:
                                description: Status is the status that it must have.
                                  The default is any.
                                type: string
                              type:
                                description: Type is the condition's type.
                                minLength: 1
                                type: string
                            required:
                            - type
                            type: object
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        updatePolicy:
                          description: |-
                            UpdatePolicy is Apply to update a child in place, Recreate to delete it
                            and make it again, or Never.
                          enum:
                          - Apply
                          - Recreate
                          - Never
                          type: string
                      required:
                      - kind
                      - updatePolicy
                      type: object
                    maxItems: 256
                    type: array
                    x-kubernetes-list-map-keys:
                    - kind
                    x-kubernetes-list-type: map
                required:
                - sync
                type: object
              keepResult:
                description: |-
                  KeepResult keeps a Succeeded or Failed status when the children are
                  cleaned up, until the parent's spec changes or unfinished work appears.
                type: boolean
              label:
                description: |-
                  Label is the key of the label in which children hold their parent's name
                  or UID. The default is parent.brood.dev/ and this ParentKind's name. It is
                  immutable.
                maxLength: 317
                pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                type: string
              minChildren:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  MinChildren keeps a parent Pending while it has fewer children. It is a
                  number, or an expression such as "${= parent.spec.replicas }". The default
                  is 1, or 0 when children are declared.
                x-kubernetes-int-or-string: true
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
              owned:
                description: |-
                  Owned makes children of the objects of childKinds that have an owner
                  reference to the parent, besides those with the label.
                type: boolean
              parent:
                description: Parent is the kind whose objects become parents. It is
                  immutable.
                properties:
                  apiVersion:
                    description: APIVersion is the group and version, such as example.com/v1.
                    maxLength: 317
                    minLength: 1
                    type: string
                  kind:
                    description: Kind is the kind, as in its manifests.
                    maxLength: 63
                    minLength: 1
                    type: string
                required:
                - apiVersion
                - kind
                type: object
                x-kubernetes-validations:
                - message: 'parent is immutable: delete this ParentKind and create
                    another'
                  rule: self == oldSelf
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
                  Selector makes children of the objects of childKinds that it matches, besides
                  those with the label. It is a LabelSelector whose values may hold ${= CEL }
                  over `parent`, or one expression that gives a LabelSelector or a map of labels.
                  Only a literal {} selects everything. With owned, a child must meet both.
                x-kubernetes-preserve-unknown-fields: true
              statusTemplate:
                description: |-
                  StatusTemplate gives the fields of status that Brood keeps. Its strings may
                  hold ${= CEL } over parent, phase, progress, message, counts, problems,
                  children and now. The default is a Parent's whole status, under status.brood.
                type: object
                x-kubernetes-preserve-unknown-fields: true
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
              when:
                description: |-
                  When is a CEL expression over `parent`. Where it is false, or reads a
                  missing field, the object is left alone. The default is all objects.
                type: string
            required:
            - parent
            type: object
            x-kubernetes-validations:
            - message: 'label is immutable: delete this ParentKind and create another'
              rule: has(self.label) == has(oldSelf.label) && (!has(self.label) ||
                self.label == oldSelf.label)
            - message: 'a hook needs childKinds: list the kinds that it receives'
              rule: '!has(self.hook) || has(self.childKinds) || has(self.hook.compatibility)'
            - message: 'selector and owned need childKinds: list the kinds to look
                among'
              rule: has(self.childKinds) || !('selector' in dyn(self)) && !(has(self.owned)
                && self.owned)
          status:
            default:
              observedGeneration: 0
            description: Status says whether the ParentKind works.
            properties:
              conditions:
                description: Conditions holds Ready, whose message says what is wrong.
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
              kinds:
                description: |-
                  Kinds lists the kinds that its parents have children of. While one of
                  them cannot be read, those children are not taken for deleted.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
