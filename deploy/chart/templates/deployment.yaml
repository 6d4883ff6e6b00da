{{- $name := include "brood.name" . }}
{{- $ownNamespace := and (eq .Values.mode "namespaced") (empty .Values.namespaces) }}
{{- /* The name has a digest of the text, so that an edit restarts Brood. */}}
{{- $config := print $name "-config-" (sha256sum .Values.config | trunc 10) -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  {{ include "brood.labels" . }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{ include "brood.selector" . }}
  template:
    metadata:
      labels: {{ include "brood.selector" . }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        {{- if .Values.journal }}
        # So that a debug container is the same user, and can copy the journal out.
        runAsUser: 65532
        runAsGroup: 65532
        {{- end }}
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {{ include "brood.selector" . }}
      containers:
      - name: brood
        image: {{ print .Values.image.repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        args:
        - --leader-elect
        - --leader-election-id={{ $name }}
        - --metrics-bind-address=:8080
        - --health-probe-bind-address=:8081
        - --log-format=json
        {{- if $ownNamespace }}
        - --namespaces=$(POD_NAMESPACE)
        {{- else if .Values.namespaces }}
        - --namespaces={{ join "," .Values.namespaces }}
        {{- end }}
        {{- with include "brood.childKinds" . }}
        - --child-kinds={{ . }}
        {{- end }}
        {{- with .Values.selectorKinds }}
        - --selector-kinds={{ join "," . }}
        {{- end }}
        {{- if not .Values.explain }}
        - --explain=false
        {{- end }}
        {{- if .Values.config }}
        - --config=/etc/brood/config.yaml
        {{- end }}
        {{- if .Values.journal }}
        - --journal=/journal/brood.jsonl
        {{- end }}
        {{- if .Values.parentMetrics }}
        - --parent-metrics
        {{- end }}
        {{- range .Values.extraArgs }}
        - {{ quote . }}
        {{- end }}
        env:
        - name: GOMEMLIMIT
          valueFrom:
            resourceFieldRef: {resource: limits.memory, divisor: "1"}
        {{- if $ownNamespace }}
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        {{- end }}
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
        resources: {{ toJson .Values.resources }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
      {{- if or .Values.config .Values.journal }}
        volumeMounts:
        {{- if .Values.config }}
        - {name: config, mountPath: /etc/brood, readOnly: true}
        {{- end }}
        {{- if .Values.journal }}
        - {name: journal, mountPath: /journal}
        {{- end }}
      volumes:
      {{- if .Values.config }}
      - name: config
        configMap: {name: {{ $config }}}
      {{- end }}
      {{- if .Values.journal }}
      - name: journal
        emptyDir: {}
      {{- end }}
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  {{ include "brood.labels" . }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ include "brood.selector" . }}
{{- with .Values.config }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $config }}
  namespace: {{ quote $.Release.Namespace }}
  {{ include "brood.labels" $ }}
data:
  config.yaml: {{ toJson . }}
{{- end }}
