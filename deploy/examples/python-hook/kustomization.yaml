apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: default
resources: [crd.yaml, rbac.yaml, server.yaml, parentkind.yaml]
configMapGenerator:
- {name: website-hook, files: [hook.py]}
