# A Brood that writes statuses and Events, and may create no child.
#
#   kubectl apply --server-side -f deploy/crds
#   kubectl apply --server-side -k deploy/overlays/observe-only
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../../base/cluster
