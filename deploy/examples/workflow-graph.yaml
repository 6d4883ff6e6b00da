# A graph of Jobs:
#
#   settings → migrate → ┬ shard[eu], shard[us], shard[ap] ┬ → report
#                        └ index ───────────────────────────┘
#
#   kubectl apply -f workflow-graph.yaml
#   kubectl events --for parent/nightly --watch
#
# To see a failure abort the report, change the command of index to ["false"].
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata:
  name: nightly
spec:
  defaults:
    image: busybox:1.36
    imagePullPolicy: IfNotPresent
    command: [sh, -c, 'echo "$STAGE $ROLE $REGION"; sleep 1']
    env:
    - {name: STAGE, value: prod}
    - {name: ROLE, value: general}
    resources:
      requests: {cpu: 10m, memory: 16Mi}
    timeout: 10m
  groups:
  - name: load
    dependsOn: [migrate]
    defaults:
      env:
      - {name: ROLE, value: loader}
  children:
  - name: settings
    template:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: "${= parent.metadata.name }-settings"
      data:
        OWNER: "${= parent.metadata.name }"
  - name: migrate
    dependsOn: [settings]
    retries: 2
    job:
      envFrom:
      - configMapRef:
          name: "${= parent.metadata.name }-settings"
  - name: shard
    group: load
    forEach:
      items: [eu, us, ap]
    parallelism: 2
    job:
      env:
      - {name: REGION, value: "${= item }"}
  - name: index
    group: load
    job: {}
  - name: report
    dependsOn: [load]
    job:
      command: [echo, all loaded]
