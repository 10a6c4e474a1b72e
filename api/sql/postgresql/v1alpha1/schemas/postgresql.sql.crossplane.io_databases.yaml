---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: databases.postgresql.sql.crossplane.io
spec:
  group: postgresql.sql.crossplane.io
  names:
    kind: Database
    listKind: DatabaseList
    plural: databases
    singular: database
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A Database is a database on a PostgreSQL server, named by its
          external name.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: DatabaseSpec is what is asked for.
            properties:
              forProvider:
                description: DatabaseParameters describe a database. The text DEFAULT
                  in a field leaves the choice to the server.
                properties:
                  allowConnections:
                    description: AllowConnections shuts everybody out when false.
                    type: boolean
                  connectionLimit:
                    description: ConnectionLimit is the most sessions at once, or
                      -1 for any number.
                    format: int32
                    minimum: -1
                    type: integer
                  encoding:
                    description: Encoding is the character set, by name or number.
                      Changing it replaces the database.
                    type: string
                  isTemplate:
                    description: IsTemplate lets every role that may create databases
                      copy this one.
                    type: boolean
                  lcCType:
                    description: LCCType is the locale that tells letters, digits
                      and case. Changing it replaces the database.
                    type: string
                  lcCollate:
                    description: LCCollate is the locale that sorts text. Changing
                      it replaces the database.
                    type: string
                  owner:
                    description: Owner is the role that the database belongs to. Without
                      it, that is the ProviderConfig's user.
                    type: string
                  strategy:
                    description: Strategy is how the template is copied. It counts
                      only at creation, and needs PostgreSQL 15.
                    enum:
                    - WAL_LOG
                    - FILE_COPY
                    type: string
                  tablespace:
                    description: Tablespace is where the files are kept. They can
                      be moved only while nobody is connected.
                    type: string
                  template:
                    description: Template is the database to start as a copy of. It
                      counts only at creation.
                    type: string
                type: object
            required:
            - forProvider
            type: object
          status:
            description: DatabaseStatus is what was found.
            properties:
              atProvider:
                description: DatabaseObservation is a database as the server describes
                  it.
                properties:
                  allowConnections:
                    type: boolean
                  connectionLimit:
                    format: int32
                    type: integer
                  encoding:
                    type: string
                  isTemplate:
                    type: boolean
                  lcCType:
                    type: string
                  lcCollate:
                    type: string
                  owner:
                    type: string
                  tablespace:
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
