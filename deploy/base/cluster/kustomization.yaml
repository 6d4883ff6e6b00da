# A Brood in brood-system that reads the whole cluster and writes statuses.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: brood-system
resources:
- namespace.yaml
- ../controller
- observe.yaml
- users.yaml
