{{- if eq .Values.mode "namespaced" }}
{{- $name := include "brood.name" . }}
{{- range $namespace := .Values.namespaces | default (list .Release.Namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  {{ include "brood.labels" $ }}
rules:
{{- range concat (include "brood.childKinds" $ | splitList ",") (without $.Values.selectorKinds "none") | uniq }}
{{- $parts := splitList "." . }}
- apiGroups: [{{ rest $parts | join "." | quote }}]
  resources: [{{ first $parts | quote }}]
  verbs: [list, watch]
{{- end }}
- apiGroups: [apps]
  resources: [replicasets]
  verbs: [get]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get]
- apiGroups: [brood.dev]
  resources: [parents, runhistories]
  verbs: [get, list, watch]
- apiGroups: [brood.dev]
  resources: [parents/status]
  verbs: [patch]
- apiGroups: [""]
  resources: [events]
  verbs: [{{ if $.Values.explain }}list, watch, {{ end }}create, patch]
{{ include "brood.childRules" $ }}
{{- with $.Values.extraRules }}
{{ toYaml . }}
{{- end }}
---
{{ include "brood.binding" (dict "root" $ "name" $name "namespace" $namespace) }}
{{- end }}
{{- end }}
