# cert-manager, from cert-manager/cert-manager v1.21.1.
apiVersion: brood.dev/v1alpha1
kind: HealthRuleList
items:
- metadata: {name: certificate.cert-manager.io}
  spec:
    kind: Certificate.cert-manager.io
    rules:
    - when: object.status.conditions.exists(c, c.type == "Ready" && c.observedGeneration < object.metadata.generation)
      state: Pending
      reason: GenerationNotObserved
      message: its controller has not yet seen the latest spec
    # Issuing is false only after a try has failed.
    - when: object.status.conditions.exists(c, c.type == "Issuing" && c.status == "False")
      state: Degraded
      reason: ${= object.status.conditions.filter(c, c.type == "Issuing")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Issuing")[0].message }
    # These reasons are why it will be issued, and no faults.
    - when: |-
        object.status.conditions.exists(c,
          c.type == "Ready" && c.status == "False" &&
          c.reason in ["DoesNotExist", "MissingData", "SecretMismatch", "IncorrectIssuer", "IncorrectCertificate", "RequestChanged"])
      state: Pending
      reason: ${= object.status.conditions.filter(c, c.type == "Ready")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Ready")[0].message }
    - when: |-
        object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
        object.status.conditions.exists(c, c.type == "Issuing" && c.status == "True" && c.reason == "Renewing")
      state: Ready
      reason: Renewing
      message: it is valid, and is being renewed

# A request is tried once.
- metadata: {name: certificaterequest.cert-manager.io}
  spec:
    kind: CertificateRequest.cert-manager.io
    rules:
    - when: object.status.conditions.exists(c, c.type in ["Denied", "InvalidRequest"] && c.status == "True")
      state: Failed
      reason: ${= object.status.conditions.filter(c, c.type in ["Denied", "InvalidRequest"] && c.status == "True")[0].type }
      message: ${= object.status.conditions.filter(c, c.type in ["Denied", "InvalidRequest"] && c.status == "True")[0].message }
    - when: |-
        object.status.conditions.exists(c, c.type == "Ready" && c.status == "False" && c.reason in ["Failed", "Denied"])
      state: Failed
      reason: ${= object.status.conditions.filter(c, c.type == "Ready")[0].reason }
      message: ${= object.status.conditions.filter(c, c.type == "Ready")[0].message }
    - when: object.status.conditions.exists(c, c.type == "Ready" && c.status == "True")
      state: Succeeded
      reason: Issued
    - state: Pending
      reason: NotIssued
      message: ${= object.status.conditions.filter(c, c.type == "Ready")[0].message }
