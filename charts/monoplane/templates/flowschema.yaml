# On a busy API server, renewing the lease must not queue behind the controllers' other requests.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: monoplane-lease
  labels: {{- include "monoplane.labels" . | nindent 4 }}
spec:
  priorityLevelConfiguration: {name: leader-election}
  matchingPrecedence: 250
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - {kind: ServiceAccount, serviceAccount: {name: monoplane, namespace: {{ .Release.Namespace | quote }}}}
      resourceRules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update], namespaces: [{{ .Release.Namespace | quote }}]}
