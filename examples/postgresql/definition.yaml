# The API that teams see: a PostgreSQLInstance in their own namespace.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xpostgresqlinstances.database.example.org
spec:
  group: database.example.org
  names:
    kind: XPostgreSQLInstance
    plural: xpostgresqlinstances
  claimNames:
    kind: PostgreSQLInstance
    plural: postgresqlinstances
  connectionSecretKeys: [endpoint, port, username, password]
  # A claim stays until its database is gone, and shows what holds that up.
  defaultCompositeDeletePolicy: Foreground
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          description: A PostgreSQL database, and a user that owns it.
          properties:
            spec:
              type: object
              required: [parameters]
              properties:
                parameters:
                  type: object
                  required: [storageGB]
                  properties:
                    storageGB:
                      type: integer
                      minimum: 1
                      description: >-
                        The size of the disk. Only a cloud Composition, which makes a server for each claim,
                        can honour it; a database on a shared server has no disk of its own.
