# Members of the group team-a may claim databases and read Secrets in their namespace, and nothing else.
apiVersion: v1
kind: Namespace
metadata:
  name: team-a
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: database-user
  namespace: team-a
rules:
  - apiGroups: [database.example.org]
    resources: [postgresqlinstances]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: database-user
  namespace: team-a
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: database-user
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: team-a
