# A release: a migration, an approval, and then the Deployment. A new version
# runs the migration again, and needs a new approval, before it ships.
#
#   kubectl apply -f workflow-release.yaml
#   kubectl brood approve release web
#   kubectl annotate parent release version=v2 --overwrite
#   kubectl brood approve release web
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata:
  name: release
  annotations:
    version: v1 # in earnest, this would be the tag of both images
spec:
  children:
  - name: migrate
    rerun: OnChange
    retries: 1
    job:
      image: busybox:1.36
      imagePullPolicy: IfNotPresent
      command: [echo, "migrating to ${= parent.metadata.annotations.version }"]
      pod:
        securityContext: &pod {runAsNonRoot: true, runAsUser: 65534, seccompProfile: {type: RuntimeDefault}}
      container:
        securityContext: &container {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  - name: web
    dependsOn: [migrate]
    approval: true
    template:
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: "${= parent.metadata.name }"
      spec:
        selector:
          matchLabels: {app: "${= parent.metadata.name }"}
        template:
          metadata:
            labels: {app: "${= parent.metadata.name }"}
          spec:
            securityContext: *pod
            terminationGracePeriodSeconds: 1
            containers:
            - name: web
              image: busybox:1.36
              imagePullPolicy: IfNotPresent
              command: [httpd, -f, -p, "8080"]
              env:
              - {name: VERSION, value: "${= parent.metadata.annotations.version }"}
              securityContext: *container
