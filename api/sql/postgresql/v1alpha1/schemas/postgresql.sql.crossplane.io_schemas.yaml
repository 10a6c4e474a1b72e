---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: schemas.postgresql.sql.crossplane.io
spec:
  group: postgresql.sql.crossplane.io
  names:
    kind: Schema
    listKind: SchemaList
    plural: schemas
    singular: schema
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.forProvider.role
      name: ROLE
      type: string
    - jsonPath: .spec.forProvider.database
      name: DATABASE
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A Schema is a schema in a PostgreSQL database, named by its external
          name.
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
            description: SchemaSpec is what is asked for.
            properties:
              forProvider:
                description: SchemaParameters describe a schema.
                properties:
                  database:
                    description: Database holds the schema. Changing it replaces the
                      schema.
                    type: string
                  dropBehavior:
                    default: RESTRICT
                    description: |-
                      DropBehavior is what deleting does if the schema is not empty: RESTRICT waits, and CASCADE drops what it holds
                      and all that depends on that.
                    enum:
                    - CASCADE
                    - RESTRICT
                    type: string
                  revokePublicOnSchema:
                    description: RevokePublicOnSchema takes away what every role may
                      do by default with the database's schema named public.
                    type: boolean
                  role:
                    description: Role owns the schema. Without it, the ProviderConfig's
                      user does.
                    type: string
                type: object
            required:
            - forProvider
            type: object
          status:
            description: SchemaStatus is what was found.
            properties:
              atProvider:
                description: SchemaObservation is a schema as the server describes
                  it.
                properties:
                  role:
                    description: Role is its owner.
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
