# The address that the server gives a Service, used in other children. The
# ConfigMap follows it if the Service is made again.
#
#   kubectl apply -f workflow-service-address.yaml
#   kubectl get configmap address -o jsonpath='{.data.url}'
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata:
  name: address
spec:
  children:
  - name: db
    template:
      apiVersion: v1
      kind: Service
      spec:
        selector: {app: db}
        ports:
        - {port: 5432}
  - name: settings
    template:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: "${= parent.metadata.name }"
      data:
        url: "postgres://${= steps.db.object.spec.clusterIP }:5432"
  - name: announce
    job:
      image: busybox:1.36
      imagePullPolicy: IfNotPresent
      command: [echo, "${= steps.db.name } is at ${= steps.db.object.spec.clusterIP }"]
      pod:
        securityContext: {runAsNonRoot: true, runAsUser: 65534, seccompProfile: {type: RuntimeDefault}}
      container:
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
