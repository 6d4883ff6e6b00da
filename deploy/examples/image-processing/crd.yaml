# A kind whose status is closed: the server drops any field but these three.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: imageprocessingjobs.images.example.com
spec:
  group: images.example.com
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
              source: {type: string}
              width: {type: integer}
          status:
            type: object
            properties:
              state: {type: string}
              message: {type: string}
              conditions:
                type: array
                items:
                  type: object
                  required: [type, status]
                  properties:
                    type: {type: string}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
