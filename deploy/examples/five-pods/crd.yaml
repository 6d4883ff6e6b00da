apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podsets.kex.example.com
spec:
  group: kex.example.com
  scope: Namespaced
  names: {kind: PodSet, plural: podsets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: Phase, type: string, jsonPath: .status.phase}
    - {name: Ready, type: integer, jsonPath: .status.ready}
    - {name: Wanted, type: integer, jsonPath: .spec.replicas}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            default: {}
            properties:
              replicas: {type: integer, minimum: 0, default: 5}
          status:
            type: object
            properties:
              phase: {type: string}
              ready: {type: integer}
              unwell: {type: array, items: {type: string}}
