# The processes, and the right to their Lease. It names no namespace.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- account.yaml
- deployment.yaml
