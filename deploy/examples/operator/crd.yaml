apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: quorums.db.example.com
spec:
  group: db.example.com
  scope: Namespaced
  names: {kind: Quorum, plural: quorums}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: Votes, type: integer, jsonPath: .status.votes}
    - {name: Writable, type: boolean, jsonPath: .status.writable}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              members: {type: integer, minimum: 1}
          status:
            type: object
            properties:
              votes: {type: integer}
              writable: {type: boolean}
