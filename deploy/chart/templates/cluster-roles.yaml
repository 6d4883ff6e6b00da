{{- if ne .Values.mode "namespaced" }}
{{- $name := include "brood.name" . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  {{ include "brood.labels" . }}
rules:
- apiGroups: ["*"]
  resources: ["*"]
  verbs: [list, watch]
- apiGroups: [brood.dev]
  resources: [parents, runhistories]
  verbs: [get]
- apiGroups: [apps]
  resources: [replicasets]
  verbs: [get]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get]
- apiGroups: [brood.dev]
  resources: [healthrules/status, parentkinds/status, parents/status]
  verbs: [patch]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
{{- with .Values.extraRules }}
{{ toYaml . }}
{{- end }}
---
{{ include "brood.binding" (dict "root" . "name" $name) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-extensions
  {{ include "brood.labels" . }}
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {brood.dev/aggregate-to-brood: "true"}
---
{{ include "brood.binding" (dict "root" . "name" (print $name "-extensions")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-view
  labels: {app.kubernetes.io/name: brood, rbac.authorization.k8s.io/aggregate-to-view: "true"}
rules:
- apiGroups: [brood.dev]
  resources: [parents, runhistories]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-edit
  labels: {app.kubernetes.io/name: brood, rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
- apiGroups: [brood.dev]
  resources: [parents]
  verbs: [create, update, patch, delete, deletecollection]
- apiGroups: [brood.dev]
  resources: [runhistories]
  verbs: [update]
{{- if eq .Values.mode "full" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-children
  {{ include "brood.labels" . }}
rules:
{{ include "brood.childRules" . }}
---
{{ include "brood.binding" (dict "root" . "name" (print $name "-children")) }}
{{- end }}
{{- end }}
