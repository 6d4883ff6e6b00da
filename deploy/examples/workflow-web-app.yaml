# Long-lived children, made in order and kept as declared. Scale or delete the
# Deployment by hand, and Brood puts it back. If something keeps doing that,
# Brood slows down, and the Parent's message names the field and the other writer.
#
#   kubectl apply -f workflow-web-app.yaml
#   kubectl wait --for=condition=Ready parent/shop --timeout=2m
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata:
  name: shop
spec:
  children:
  - name: data
    updatePolicy: Never # so that it can be resized by hand
    template:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: "${= parent.metadata.name }-data"
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Mi}
  - name: web
    dependsOn: [data] # a claim need only exist: it may be waiting for this very Pod
    template:
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: "${= parent.metadata.name }"
      spec:
        replicas: 1
        strategy: {type: Recreate}
        selector:
          matchLabels: {app: "${= parent.metadata.name }"}
        template:
          metadata:
            labels: {app: "${= parent.metadata.name }"}
          spec:
            terminationGracePeriodSeconds: 1
            containers:
            - name: web
              image: busybox:1.36
              imagePullPolicy: IfNotPresent
              command: [httpd, -f, -p, "8080", -h, /data]
              volumeMounts:
              - {name: data, mountPath: /data}
            volumes:
            - name: data
              persistentVolumeClaim:
                claimName: "${= parent.metadata.name }-data"
  - name: service
    dependsOn: [web]
    template:
      apiVersion: v1
      kind: Service
      metadata:
        name: "${= parent.metadata.name }"
      spec:
        selector: {app: "${= parent.metadata.name }"}
        ports:
        - {port: 80, targetPort: 8080}
