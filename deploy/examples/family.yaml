# A Parent and four children. The label brood.dev/parent is all that joins them.
#
#   kubectl apply -f deploy/examples/family-crd.yaml
#   kubectl wait --for=condition=Established crd/databases.example.com
#   kubectl apply -f deploy/examples/family.yaml
#
# No operator runs the Database, so it is Pending until you speak for one:
#
#   kubectl patch database orders --subresource=status --type=merge \
#     -p '{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}'
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata:
  name: shop
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {brood.dev/parent: shop}
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      # With the label, a Pod's trouble explains its Deployment's. It is not counted twice.
      labels: {app: web, brood.dev/parent: shop}
    spec:
      containers:
      - name: web
        image: busybox:1.36
        command: [httpd, -f, -p, "8080"]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  labels: {brood.dev/parent: shop}
spec:
  template:
    metadata:
      labels: {brood.dev/parent: shop}
    spec:
      restartPolicy: Never
      containers:
      - name: migrate
        image: busybox:1.36
        command: [sleep, "3"]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels: {brood.dev/parent: shop}
data:
  currency: EUR
---
apiVersion: example.com/v1
kind: Database
metadata:
  name: orders
  labels: {brood.dev/parent: shop}
spec:
  engine: postgres
