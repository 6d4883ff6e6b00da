# Many rotations that share one Pod template. Their owners give only items and times.
#
#   kubectl apply -f setup.yaml
#   kubectl wait --for=condition=Ready parentkind/backup-sets
#   kubectl apply -f objects.yaml
#   kubectl get backupsets
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backupsets.workflows.example.com
spec:
  group: workflows.example.com
  scope: Namespaced
  names: {kind: BackupSet, plural: backupsets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: Phase, type: string, jsonPath: .status.phase}
    - {name: Message, type: string, jsonPath: .status.message}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [items]
            properties:
              items: {type: array, items: {type: string}}
              frequency: {type: string, default: 1d}
              failureCoolOff: {type: string}
              paused: {type: boolean}
              lastSuccess:
                description: When each item was last backed up by other means.
                type: object
                additionalProperties: {type: string, format: date-time}
          status:
            type: object
            properties:
              phase: {type: string}
              message: {type: string}
---
# Brood may read every kind. This lets it write the status of this one, and own children in its name.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: brood-backupsets
  labels:
    brood.dev/aggregate-to-brood: "true"
rules:
- apiGroups: [workflows.example.com]
  resources: [backupsets/status]
  verbs: [patch]
- apiGroups: [workflows.example.com]
  resources: [backupsets/finalizers]
  verbs: [update]
---
apiVersion: brood.dev/v1alpha1
kind: ParentKind
metadata:
  name: backup-sets
spec:
  parent: {apiVersion: workflows.example.com/v1, kind: BackupSet}
  childKinds: [Pod]
  suspendWhen: parent.spec.paused
  statusTemplate:
    phase: "${= phase }"
    message: "${= message }"
  children:
  - name: backup
    forEach:
      expression: parent.spec.items
    parallelism: 1
    repeat:
      every: "${= parent.spec.frequency }"
      failureCoolOff: "${= parent.spec.?failureCoolOff }"
    seed:
      expression: >-
        parent.spec.?lastSuccess.orValue({}).map(item,
          {"item": item, "lastSuccess": parent.spec.lastSuccess[item]})
    template:
      apiVersion: v1
      kind: Pod
      spec:
        restartPolicy: Never
        containers:
        - name: backup
          image: busybox:1.36
          imagePullPolicy: IfNotPresent
          command: [sh, -c, 'echo "backing up $ITEM"; sleep 2']
          env:
          - {name: ITEM, value: "${= item }"}
