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
    - {name: Detail, type: string, jsonPath: .status.detail}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            default: {}
            properties:
              hibernated: {type: boolean, default: false}
          status:
            type: object
            properties:
              state: {type: string, enum: [starting, running, failed, hibernated]}
              detail: {type: string}
              url: {type: string, description: Written by the session's own operator.}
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
