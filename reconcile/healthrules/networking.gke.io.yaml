# GKE's managed certificates, from GoogleCloudPlatform/gke-managed-certs v1.2.12.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: managedcertificate.networking.gke.io}
  spec:
    kind: ManagedCertificate.networking.gke.io
    rules:
    - when: '!has(object.status)'
      state: Pending
      reason: NoStatus
      message: its controller has not reported yet
