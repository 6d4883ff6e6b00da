- op: add
  path: /spec/template/spec/containers/0/env/-
  value:
    name: POD_NAMESPACE
    valueFrom:
      fieldRef: {fieldPath: metadata.namespace}
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --namespaces=$(POD_NAMESPACE)
# role.yaml must let Brood read each of these.
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --child-kinds=configmaps,persistentvolumeclaims,pods,services,daemonsets.apps,deployments.apps,replicasets.apps,statefulsets.apps,cronjobs.batch,jobs.batch,ingresses.networking.k8s.io,parents.brood.dev
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --config=/etc/brood/config.yaml
- op: add
  path: /spec/template/spec/containers/0/volumeMounts
  value:
  - {name: config, mountPath: /etc/brood, readOnly: true}
- op: add
  path: /spec/template/spec/volumes
  value:
  - name: config
    configMap: {name: brood-config}
