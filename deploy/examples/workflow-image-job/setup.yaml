# A custom resource that runs a Job, with no operator of its own.
#
#   kubectl apply -f setup.yaml
#   kubectl wait --for=condition=Ready parentkind/image-processing-jobs
#   kubectl apply -f objects.yaml
#   kubectl get imageprocessingjobs.workflows.example.com
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: imageprocessingjobs.workflows.example.com
spec:
  group: workflows.example.com
  scope: Namespaced
  names: {kind: ImageProcessingJob, plural: imageprocessingjobs}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: State, type: string, jsonPath: .status.state}
    - {name: Message, type: string, jsonPath: .status.message}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              input: {type: string}
              output: {type: string}
              gpus: {type: integer, minimum: 0}
          status:
            type: object
            properties:
              state: {type: string}
              message: {type: string}
---
# Brood may read every kind. This lets it write the status of this one, and own children in its name.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: brood-imageprocessingjobs
  labels:
    brood.dev/aggregate-to-brood: "true"
rules:
- apiGroups: [workflows.example.com]
  resources: [imageprocessingjobs/status]
  verbs: [patch]
- apiGroups: [workflows.example.com]
  resources: [imageprocessingjobs/finalizers]
  verbs: [update]
---
apiVersion: brood.dev/v1alpha1
kind: ParentKind
metadata:
  name: image-processing-jobs
spec:
  parent: {apiVersion: workflows.example.com/v1, kind: ImageProcessingJob}
  childKinds: [Job.batch, Pod]
  # Objects from before the migration have run already, and are left alone. Mark
  # them as here, or compare timestamp(parent.metadata.creationTimestamp) with the
  # time of the change. Do not test the status: Brood is about to write it.
  when: '!parent.metadata.?annotations["workflows.example.com/legacy"].hasValue()'
  statusTemplate:
    state: "${= phase }"
    message: "${= message }"
  children:
  - name: process
    job:
      image: busybox:1.36
      imagePullPolicy: IfNotPresent
      command: [sh, -c, 'echo "processing $INPUT into $OUTPUT"']
      env:
      - {name: INPUT, value: "${= parent.spec.input }"}
      - {name: OUTPUT, value: "${= parent.spec.output }"}
      resources:
        limits:
          nvidia.com/gpu: "${= parent.spec.?gpus.orValue(1) }"
