# A Brood that serves the namespace that it runs in, with no cluster-wide right.
#
#   kubectl apply --server-side -f deploy/crds
#   kubectl apply --server-side -k deploy/overlays/namespaced --namespace NAME
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../../base/controller
- role.yaml
# The name has a digest of the file, so that an edit restarts Brood.
configMapGenerator:
- name: brood-config
  files: [config.yaml]
  options:
    labels: {app.kubernetes.io/name: brood}
patches:
- target: {kind: Deployment, name: brood}
  path: confine.yaml
