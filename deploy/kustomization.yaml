# The whole of Brood: kubectl apply --server-side -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- crds/brood.dev_healthrules.yaml
- crds/brood.dev_parentkinds.yaml
- crds/brood.dev_parents.yaml
- crds/brood.dev_runhistories.yaml
- base/cluster
- base/children.yaml
