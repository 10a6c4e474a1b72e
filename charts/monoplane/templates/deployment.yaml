apiVersion: apps/v1
kind: Deployment
metadata:
  name: monoplane
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "monoplane.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "monoplane.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{ merge (include "monoplane.selector" . | fromYaml) .Values.podLabels | toJson }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "monoplane.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ int .Values.terminationGracePeriodSeconds }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "monoplane.selector" . | nindent 14 }}
      containers:
        - name: monoplane
          {{- include "monoplane.container" . | nindent 10 }}
          args:
            - controller
            - --namespace={{ .Release.Namespace }}
            - --bind=$(POD_IP)
            - --cache-dir=/tmp/cache
            {{- if .Values.sharedVolume.claimName }}
            - --shared-dir=/shared
            {{- end }}
            {{- range .Values.args }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: HOME, value: /tmp}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: https, containerPort: 9443}
            - {name: metrics, containerPort: 8080}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 2, timeoutSeconds: 5}
          # Patient, since a restart cuts external changes short.
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6}
          # Lets the API server learn that this replica is leaving while it still answers.
          lifecycle: {preStop: {sleep: {seconds: 2}}}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.sharedVolume.claimName }}
            - {name: shared, mountPath: /shared}
            {{- end }}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- with .Values.sharedVolume.claimName }}
        - {name: shared, persistentVolumeClaim: {claimName: {{ quote . }}}}
        {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: monoplane
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "monoplane.labels" . | nindent 4 }}
spec:
  selector: {{- include "monoplane.selector" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
    - {name: metrics, port: 8080, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: monoplane
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "monoplane.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "monoplane.selector" . | nindent 6 }}
