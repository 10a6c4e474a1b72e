# Fulfils a claim with a database on a server that already runs.
# It does not use storageGB: only a cloud Composition can honour that.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: postgresql-shared-server
  labels:
    provider: sql
spec:
  compositeTypeRef:
    apiVersion: database.example.org/v1alpha1
    kind: XPostgreSQLInstance
  writeConnectionSecretsToNamespace: monoplane-system
  mode: Pipeline
  pipeline:
    - step: resources
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        patchSets:
          # With one name for the role and the database, clients need not be told the database.
          - name: named-after-the-composite
            patches:
              - fromFieldPath: metadata.name
                toFieldPath: metadata.annotations[crossplane.io/external-name]
        resources:
          - name: role
            base:
              apiVersion: postgresql.sql.crossplane.io/v1alpha1
              kind: Role
              spec:
                forProvider:
                  privileges:
                    login: true
                writeConnectionSecretToRef:
                  namespace: monoplane-system
            patches:
              - type: PatchSet
                patchSetName: named-after-the-composite
              - fromFieldPath: metadata.name
                toFieldPath: spec.writeConnectionSecretToRef.name
                transforms:
                  - type: string
                    string: {type: Format, fmt: "postgresql-role-%s"}
            connectionDetails:
              - {name: endpoint, type: FromConnectionSecretKey, fromConnectionSecretKey: endpoint}
              - {name: port, type: FromConnectionSecretKey, fromConnectionSecretKey: port}
              - {name: username, type: FromConnectionSecretKey, fromConnectionSecretKey: username}
              - {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: password}

          - name: database
            base:
              apiVersion: postgresql.sql.crossplane.io/v1alpha1
              kind: Database
              spec:
                forProvider:
                  ownerSelector:
                    matchControllerRef: true
            patches:
              - type: PatchSet
                patchSetName: named-after-the-composite

          - name: grant
            base:
              apiVersion: postgresql.sql.crossplane.io/v1alpha1
              kind: Grant
              spec:
                forProvider:
                  privileges: [ALL]
                  # PostgreSQL would otherwise let every other team's user connect.
                  revokePublicOnDb: true
                  roleSelector:
                    matchControllerRef: true
                  databaseSelector:
                    matchControllerRef: true
