{{- range $name, $greeting := .Values.websites }}
---
apiVersion: quickstart.example.org/v1alpha1
kind: Website
metadata:
  name: {{ printf "%s-%s" $.Release.Name $name | quote }}
spec:
  greeting: {{ $greeting | quote }}
{{- end }}
