apiVersion: apps/v1
kind: Deployment
metadata:
  name: brood
  labels: {app.kubernetes.io/name: brood}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: brood, app.kubernetes.io/instance: brood}
  template:
    metadata:
      labels: {app.kubernetes.io/name: brood, app.kubernetes.io/instance: brood}
    spec:
      serviceAccountName: brood
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app.kubernetes.io/name: brood, app.kubernetes.io/instance: brood}
      containers:
      - name: brood
        image: brood:dev
        imagePullPolicy: IfNotPresent
        args:
        - --leader-elect
        - --leader-election-id=brood
        - --metrics-bind-address=:8080
        - --health-probe-bind-address=:8081
        - --log-format=json
        env:
        - name: GOMEMLIMIT
          valueFrom:
            resourceFieldRef: {resource: limits.memory, divisor: "1"}
        ports:
        - {name: metrics, containerPort: 8080}
        - {name: health, containerPort: 8081}
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 2
          timeoutSeconds: 2
        resources:
          requests: {cpu: 50m, memory: 128Mi}
          limits: {memory: 512Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: brood
  labels: {app.kubernetes.io/name: brood}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: brood, app.kubernetes.io/instance: brood}
