apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: notebooksessions.notebooks.example.com
spec:
  group: notebooks.example.com
  scope: Namespaced
  names: {kind: NotebookSession, plural: notebooksessions}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: State, type: string, jsonPath: .status.state}
    - {name: Ready, type: integer, jsonPath: .status.containers.ready}
    - {name: Total, type: integer, jsonPath: .status.containers.total}
    - {name: URL, type: string, jsonPath: .status.url}
    - {name: Error, type: string, jsonPath: .status.error}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            default: {}
            properties:
              hibernated: {type: boolean, default: false}
              restartLimit: {type: integer, default: 5}
              schedulingDeadline: {type: string, default: 10m}
          status:
            type: object
            properties:
              state: {type: string, enum: [starting, running, failing, failed, hibernated]}
              error: {type: string}
              url: {type: string}
              failingSince: {type: string, format: date-time}
              hibernatedSince: {type: string, format: date-time}
              containers:
                type: object
                properties: {ready: {type: integer}, total: {type: integer}}
              initContainers:
                type: object
                properties: {ready: {type: integer}, total: {type: integer}}
              conditions:
                type: array
                items:
                  type: object
                  properties:
                    type: {type: string}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
                    observedGeneration: {type: integer}
                    lastTransitionTime: {type: string, format: date-time}
---
# A child whose status follows no convention, and so has a HealthRule.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: datasets.notebooks.example.com
spec:
  group: notebooks.example.com
  scope: Namespaced
  names: {kind: Dataset, plural: datasets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              bucket: {type: string}
          status:
            type: object
            properties:
              mountedAt: {type: string}
              mountError: {type: string}
