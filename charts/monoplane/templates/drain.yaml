# Stops the replicas while they still have the rights to record what they were doing.
apiVersion: batch/v1
kind: Job
metadata:
  name: monoplane-drain
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "monoplane.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    spec:
      {{- include "monoplane.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: drain
          {{- include "monoplane.container" . | nindent 10 }}
          args: [controller, drain, --namespace={{ .Release.Namespace }}]
