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
              conditions:
                description: |-
                  Conditions lists the conditions to keep in status.conditions, beside
                  those of other writers.
                items:
                  enum:
                  - Ready
                  - Complete
                  - Stalled
                  type: string
                type: array
                x-kubernetes-list-type: set
              hook:
                description: Hook hands the status and the children to an HTTP server
                  of yours.
                properties:
                  finalize:
                    description: |-
                      Finalize is called instead once the parent is being deleted. Brood holds
                      the parent by a finalizer until it answers `finalized: true`.
                    properties:
                      url:
                        description: URL receives a JSON POST. Redirects are not followed.
                        pattern: ^https?://
                        type: string
                    required:
                    - url
                    type: object
                  sync:
                    description: Sync is called with a parent and its children whenever
                      either changes.
                    properties:
                      url:
                        description: URL receives a JSON POST. Redirects are not followed.
                        pattern: ^https?://
                        type: string
                    required:
                    - url
                    type: object
                  timeout:
                    description: Timeout bounds one call. The default is 10s.
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                    type: string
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
              statusTemplate:
                description: |-
                  StatusTemplate gives the fields of status that Brood keeps. Its strings may
                  hold ${= CEL } over parent, phase, progress, message, counts, problems and
                  children. The default is a Parent's whole status, under status.brood.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              suspend:
                description: Suspend starts nothing new, and leaves what runs.
                type: boolean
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
              rule: '!has(self.hook) || has(self.childKinds)'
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
