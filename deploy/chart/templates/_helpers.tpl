{{/* The release's name, and never that of a role of Kubernetes' own, such as "edit". */}}
{{- define "brood.name" -}}
{{- if contains "brood" .Release.Name }}{{ .Release.Name }}{{ else }}{{ .Release.Name }}-brood{{ end }}
{{- end }}

{{- define "brood.labels" -}}
labels: {app.kubernetes.io/name: brood}
{{- end }}

{{- define "brood.selector" -}}
{app.kubernetes.io/name: brood, app.kubernetes.io/instance: {{ quote .Release.Name }}}
{{- end }}

{{- define "brood.childKinds" -}}
{{- if .Values.childKinds }}{{ join "," .Values.childKinds }}
{{- else if eq .Values.mode "namespaced" -}}
configmaps,persistentvolumeclaims,pods,services,daemonsets.apps,deployments.apps,replicasets.apps,statefulsets.apps,cronjobs.batch,jobs.batch,ingresses.networking.k8s.io,parents.brood.dev
{{- end }}
{{- end }}

{{/* Binds a role to Brood's account. It takes root, name and, for a Role, namespace. */}}
{{- define "brood.binding" -}}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  {{ include "brood.labels" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name }}}
subjects:
- {kind: ServiceAccount, name: {{ include "brood.name" .root }}, namespace: {{ quote .root.Release.Namespace }}}
{{- end }}

{{- define "brood.childRules" -}}
- apiGroups: [brood.dev]
  resources: [runhistories]
  # Some clusters ask for delete of whoever changes an owner, as an adoption does.
  verbs: [create, update, delete]
- apiGroups: [brood.dev]
  resources: [parents/finalizers]
  verbs: [update]
- apiGroups: [""]
  resources: [configmaps, persistentvolumeclaims, pods, services]
  verbs: [create, patch, delete]
- apiGroups: [apps]
  resources: [deployments, statefulsets]
  verbs: [create, patch, delete]
- apiGroups: [batch]
  resources: [cronjobs, jobs]
  verbs: [create, patch, delete]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [create, patch, delete]
{{- end }}
