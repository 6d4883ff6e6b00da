# A pipeline: when one Pod has succeeded, the next starts.
#
#   kubectl apply -f workflow-pipeline.yaml
#   kubectl wait --for=condition=Complete parent/pipeline --timeout=2m
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata:
  name: pipeline
spec:
  children:
  - name: fetch
    template:
      apiVersion: v1
      kind: Pod
      spec:
        restartPolicy: Never
        containers:
        - name: main
          image: busybox:1.36
          imagePullPolicy: IfNotPresent
          command: [sh, -c, "echo fetching; sleep 2"]
  - name: publish
    dependsOn: [fetch]
    template:
      apiVersion: v1
      kind: Pod
      spec:
        restartPolicy: Never
        containers:
        - name: main
          image: busybox:1.36
          imagePullPolicy: IfNotPresent
          command: [echo, "publishing for ${= parent.metadata.name }"]
