{{/* A cluster has one Monoplane, whose code knows these objects by name, so no name depends on the release's. */}}

{{- define "monoplane.labels" -}}
app.kubernetes.io/name: monoplane
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "monoplane.selector" -}}
app.kubernetes.io/name: monoplane
app.kubernetes.io/component: controller
{{- end }}

{{- define "monoplane.pod" -}}
serviceAccountName: monoplane
enableServiceLinks: false
securityContext: {{ toJson .Values.podSecurityContext }}
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
priorityClassName: {{ .Values.priorityClassName | quote }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
{{- end }}

{{- define "monoplane.container" -}}
image: {{ required "set the value image to what `make image` printed" .Values.image | quote }}
resources: {{ toJson .Values.resources }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "monoplane.subjects" -}}
subjects:
  - {kind: ServiceAccount, name: monoplane, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
