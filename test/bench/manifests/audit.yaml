# One line for each request that could store something, whether or not it succeeds.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- level: None
  resources: [{group: authorization.k8s.io}, {group: authentication.k8s.io}]
- level: Metadata
  users: [admin]
  verbs: [create, update, patch, delete, deletecollection]
