---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: databases.mysql.sql.crossplane.io
spec:
  group: mysql.sql.crossplane.io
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
        description: A Database is a database on a MySQL or MariaDB server, named
          by its external name.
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
                description: DatabaseParameters describe a database.
                properties:
                  binlog:
                    description: BinLog, if false, keeps the statements for this resource
                      out of the binary log, and so from replicas.
                    type: boolean
                  defaultCharacterSet:
                    description: DefaultCharacterSet is what tables get unless they
                      name their own, such as utf8mb4.
                    type: string
                  defaultCollation:
                    description: DefaultCollation is how their text is compared, such
                      as utf8mb4_bin.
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
                  defaultCharacterSet:
                    type: string
                  defaultCollation:
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
