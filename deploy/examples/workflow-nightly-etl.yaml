# A nightly ETL. It finds its shards, loads each, and reports whether or not that worked:
#
#   plan → load[eu], load[us], load[ap] → report
#
#   kubectl apply -f workflow-nightly-etl.yaml
#   kubectl brood rerun etl       # rather than wait for 02:00
#   kubectl brood wait etl
#   kubectl brood history etl
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata:
  name: etl
spec:
  schedule:
    cron: "0 2 * * *"
    timeZone: Europe/Berlin
  roundTimeout: 2h
  defaults:
    image: busybox:1.36
    imagePullPolicy: IfNotPresent
    ttlSecondsAfterFinished: 3600
    # What the restricted profile of Pod Security asks for.
    pod:
      securityContext: {runAsNonRoot: true, runAsUser: 65534, seccompProfile: {type: RuntimeDefault}}
    container:
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  children:
  - name: plan
    job:
      command: [sh, -c, 'echo ''["eu", "us", "ap"]'' > /dev/termination-log']
  - name: load
    forEach:
      expression: fromJSON(steps.plan.output)
    parallelism: 2
    retries: 2
    job:
      command: [sh, -c, 'echo "loading $SHARD for $DUE"; echo "42 rows" > /dev/termination-log']
      env:
      - {name: SHARD, value: "${= item }"}
      - {name: DUE, value: "${= round.scheduledAt }"}
  - name: report
    runOn: Always
    job:
      command: [echo]
      args:
      - "round ${= round.number }: ${= steps.load.state }"
      - '${= steps.load.instances.map(i, i.item + ": " + i.?output.orValue(i.reason)).join(", ") }'
