# A backup rotation: one item at a time, each again a day after its last success.
#
#   kubectl apply -f workflow-rotation.yaml
#   kubectl get parent backups              # what runs now, or what is next and when
#   kubectl get runhistories -o yaml        # each item's last success, failure and duration
#   kubectl patch parent backups --type merge -p '{"spec": {"suspend": true}}'
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata:
  name: backups
spec:
  children:
  - name: backup
    forEach:
      items: [photos, mail, documents]
    parallelism: 1
    repeat:
      every: 1d
      failureCoolOff: 30m
    # When migrating, say what has run already. Photos then waits for the others.
    seed:
      runs:
      - {item: photos, lastSuccess: "2025-01-01T03:00:00Z"}
    template:
      apiVersion: v1
      kind: Pod
      spec:
        restartPolicy: Never
        containers:
        - name: backup
          image: busybox:1.36
          imagePullPolicy: IfNotPresent
          command: [sh, -c, 'echo "backing up $ITEM"; sleep 2']
          env:
          - {name: ITEM, value: "${= item }"}
