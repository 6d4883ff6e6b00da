---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: runhistories.brood.dev
spec:
  group: brood.dev
  names:
    kind: RunHistory
    listKind: RunHistoryList
    plural: runhistories
    singular: runhistory
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.ownerReferences[0].kind
      name: Kind
      type: string
    - jsonPath: .metadata.ownerReferences[0].name
      name: Parent
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          RunHistory is what Brood remembers of one parent, which owns it. If it is
          deleted, finished work whose objects are gone runs again.
        properties:
          aborted:
            description: Aborted lists the children that an Event has reported as
              aborted.
            items:
              type: string
            type: array
            x-kubernetes-list-type: atomic
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          approved:
            description: |-
              Approved lists the children that have been approved in this round. A
              long-lived one is NAME@DIGEST, with a digest of the approved objects.
            items:
              type: string
            type: array
            x-kubernetes-list-type: atomic
          formatVersion:
            description: FormatVersion is the version of this object's format.
            format: int32
            type: integer
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          lastFailedRound:
            description: LastFailedRound is the number of the latest round that failed,
              whose objects stay.
            format: int32
            type: integer
          metadata:
            type: object
          parent:
            description: Parent outlives the owner reference, so that a successor
              can adopt the history.
            properties:
              apiGroup:
                description: APIGroup is its API group.
                type: string
              createdAt:
                description: |-
                  CreatedAt is when the latest parent to have this history was created. It tells
                  the newest of several after a restore, which resets their own dates.
                format: date-time
                type: string
              firstUID:
                description: |-
                  FirstUID is its UID, from which the names and instance labels of the
                  children are made, whoever has adopted them since.
                type: string
              kind:
                description: Kind is its kind.
                type: string
              name:
                description: Name is its name.
                type: string
            required:
            - firstUID
            - kind
            - name
            type: object
          requests:
            description: Requests are cleared as Brood acts on them.
            properties:
              cancel:
                description: Cancel is how often the round under way has been asked
                  to stop.
                format: int32
                minimum: 0
                type: integer
              reopen:
                description: Reopen asks for the latest round to go on, though it
                  has ended.
                type: boolean
              start:
                description: Start asks for a new round as soon as none is under way,
                  and is its scheduledAt.
                format: date-time
                type: string
            type: object
          result:
            description: |-
              Result is the final status that keepResult keeps, for a parent whose own
              status is in other words.
            properties:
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
              specDigest:
                description: SpecDigest identifies the spec that the parent had.
                type: string
            required:
            - specDigest
            type: object
          rounds:
            description: |-
              Rounds has the last 20 rounds, oldest first. It is empty while the parent
              is in its first round and nothing has needed a record of that.
            items:
              description: Round is one pass over the steps that run once and do not
                repeat.
              properties:
                cancelledAgain:
                  description: CancelledAgain says that its runOn steps are stopped
                    too.
                  type: boolean
                endedAt:
                  description: EndedAt is when it ended.
                  format: date-time
                  type: string
                message:
                  description: Message gives the reason's detail.
                  type: string
                number:
                  description: Number counts from 1.
                  format: int32
                  type: integer
                reason:
                  description: Reason is StepFailed, Cancelled or TimedOut. The last
                    two are set while its tries are still stopping.
                  type: string
                result:
                  description: Result is Succeeded or Failed, once it has ended.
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
                scheduledAt:
                  description: ScheduledAt is when it was due or asked for.
                  format: date-time
                  type: string
                startedAt:
                  description: StartedAt is when it started.
                  format: date-time
                  type: string
                suspendedAt:
                  description: SuspendedAt is set while the parent is suspended during
                    the round.
                  format: date-time
                  type: string
                timeoutFrom:
                  description: TimeoutFrom is the time from which roundTimeout counts.
                    A retry or a suspension moves it.
                  format: date-time
                  type: string
                unmetSince:
                  description: |-
                    UnmetSince is when the first of the failed rounds just before it was due, if
                    those are no longer kept.
                  format: date-time
                  type: string
              required:
              - number
              type: object
            type: array
            x-kubernetes-list-type: atomic
          runs:
            description: Runs has an entry for each instance that has been started
              or seeded.
            items:
              description: Run is the history of one instance.
              properties:
                appliedFields:
                  description: |-
                    AppliedFields is a digest of the fields that Brood owned when it last
                    applied a long-lived child. Any other set of fields means drift.
                  type: string
                child:
                  description: Child is the name under which the instance is declared.
                  type: string
                current:
                  description: Current is the try that holds a slot.
                  properties:
                    apiGroup:
                      description: APIGroup is the object's API group.
                      type: string
                    cause:
                      description: |-
                        Cause is the trouble that its Pod was last seen in. It explains a failure
                        that takes the Pod with it.
                      type: string
                    digest:
                      description: Digest identifies its rendered object, unless it
                        repeats.
                      type: string
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    round:
                      description: Round is the round that it belongs to, where rounds
                        are recorded.
                      format: int32
                      type: integer
                    stage:
                      description: Stage is how far the try has come.
                      enum:
                      - Claimed
                      - Created
                      - Started
                      - Stopping
                      type: string
                    uid:
                      description: UID is the object's UID, once it has been seen.
                      type: string
                  required:
                  - kind
                  - name
                  - stage
                  type: object
                digest:
                  description: Digest identifies the rendered object of that try.
                  type: string
                failuresInARow:
                  description: FailuresInARow is the number of failures since the
                    last success.
                  format: int32
                  minimum: 0
                  type: integer
                item:
                  description: Item is the instance's item as text. A long one is
                    cut, and ends in a digest.
                  type: string
                lastDuration:
                  description: LastDuration is how long the last try took, such as
                    1m30s.
                  type: string
                lastFailure:
                  description: LastFailure is when a try last ended badly.
                  format: date-time
                  type: string
                lastSuccess:
                  description: LastSuccess is when a try last ended well.
                  format: date-time
                  type: string
                message:
                  description: Message gives its detail. A history with very many
                    failures keeps only some.
                  type: string
                noOutput:
                  description: NoOutput says why there is none.
                  enum:
                  - Empty
                  - Lost
                  - Cut
                  - NoRoom
                  type: string
                output:
                  description: Output is the termination message of the last success,
                    if an expression names it.
                  type: string
                reason:
                  description: Reason names the cause of the last try's failure.
                  type: string
                retryRequested:
                  description: |-
                    RetryRequested asks for one more try of an instance whose last try failed,
                    or that repeats, at once and whatever its `retries`. Brood clears it when that try ends.
                  type: boolean
                round:
                  description: Round is the round of the last try that has ended.
                    None means the first.
                  format: int32
                  type: integer
                superseded:
                  description: |-
                    Superseded says that the current try's result will be dropped, because a
                    step that it depends on runs again.
                  type: boolean
                tries:
                  description: Tries is the number of tries that have ended.
                  format: int32
                  minimum: 0
                  type: integer
              required:
              - child
              type: object
            type: array
            x-kubernetes-list-type: atomic
          schedule:
            description: Schedule is the active schedule.
            properties:
              cron:
                description: Cron is the cron line, with its time zone.
                type: string
              since:
                description: Since is when Brood first saw it.
                format: date-time
                type: string
            required:
            - cron
            - since
            type: object
        required:
        - formatVersion
        type: object
    served: true
    storage: true
    subresources: {}
