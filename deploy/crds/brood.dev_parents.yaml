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
          brood.dev/parent, set to this Parent's name or UID, is its child.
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
              keepResult:
                description: |-
                  KeepResult keeps a Succeeded or Failed status when the children are
                  cleaned up, until the spec changes or unfinished work appears.
                type: boolean
              minChildren:
                description: |-
                  MinChildren keeps the parent Pending while it has fewer children.
                  The default is 1, or 0 when children are declared.
                format: int32
                minimum: 0
                type: integer
              suspend:
                description: Suspend starts nothing new, and leaves what runs.
                type: boolean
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
    served: true
    storage: true
    subresources:
      status: {}
