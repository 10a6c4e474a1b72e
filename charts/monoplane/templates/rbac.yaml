apiVersion: v1
kind: ServiceAccount
metadata:
  name: monoplane
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "monoplane.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
---
# The webhook configurations and APIServices that the leader makes belong to this role, and go with it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: monoplane
  labels: {{- include "monoplane.labels" . | nindent 4 }}
rules:
  # Its own kinds, and those that it defines.
  - apiGroups: [apiextensions.crossplane.io, ops.crossplane.io, pkg.crossplane.io, protection.crossplane.io, monoplane.dev, pkg.monoplane.dev]
    resources: ["*"]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions, customresourcedefinitions/status]
    verbs: [get, list, watch, create, update, patch, delete]
  # Credentials and connection details, and what a Composition may make without further rights.
  - apiGroups: [""]
    resources: [secrets, configmaps, services, serviceaccounts]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, update, patch]
  # Looking for a control plane in another namespace.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [crossplane-leader-election-core]
    verbs: [list]
  # Its own webhooks and aggregated API, and providers' webhooks.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [create]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames: [v1alpha1.admission.monoplane.dev, v1alpha1.kinds.monoplane.dev, v1alpha1.plan.monoplane.dev]
    verbs: [get, update, delete]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # The RBAC manager, which grants rights over kinds that did not exist when this was installed.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    verbs: [get, list, watch, create, update, patch, delete, escalate, bind]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings]
    verbs: [get, list, watch, create, update, patch, delete]
  # A plan tries out its files as the user who asked for it.
  - apiGroups: [""]
    resources: [users, groups, serviceaccounts]
    verbs: [impersonate]
  - apiGroups: [authentication.k8s.io]
    resources: ["*"]
    verbs: [impersonate]
  {{- range .Values.extraRules }}
  - {{ toJson . }}
  {{- end }}
---
# The same rights as the role crossplane, which a cluster that had Crossplane has already, and Helm would not take over.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: monoplane:aggregate
  labels: {{- include "monoplane.labels" . | nindent 4 }}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {rbac.crossplane.io/aggregate-to-crossplane: "true"}
{{- range list "monoplane" "monoplane:aggregate" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ . }}
  labels: {{- include "monoplane.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote . }}}
{{ include "monoplane.subjects" $ }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: monoplane
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "monoplane.labels" . | nindent 4 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [crossplane-leader-election-core], verbs: [get, update]}
  # Waiting for replicas and providers to end.
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  # Built-in providers act as the service account that their runtime config names.
  - {apiGroups: [""], resources: [serviceaccounts/token], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: monoplane
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "monoplane.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: monoplane}
{{ include "monoplane.subjects" . }}
