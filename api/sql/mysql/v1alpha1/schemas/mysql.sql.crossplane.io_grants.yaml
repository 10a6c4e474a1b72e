---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: grants.mysql.sql.crossplane.io
spec:
  group: mysql.sql.crossplane.io
  names:
    kind: Grant
    listKind: GrantList
    plural: grants
    singular: grant
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.forProvider.user
      name: USER
      type: string
    - jsonPath: .spec.forProvider.database
      name: DATABASE
      type: string
    - jsonPath: .spec.forProvider.privileges
      name: PRIVILEGES
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A Grant is all that one account may do to one table, one database
          or the whole server.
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
            description: GrantSpec is what is asked for.
            properties:
              forProvider:
                description: GrantParameters describe a grant.
                properties:
                  binlog:
                    description: BinLog, if false, keeps the statements for this resource
                      out of the binary log, and so from replicas.
                    type: boolean
                  database:
                    description: Database is a name, or * (the default) for the whole
                      server.
                    type: string
                  privileges:
                    description: Privileges are such as SELECT, ALL, GRANT OPTION,
                      or UPDATE (`column`, `other`). Any other is revoked.
                    items:
                      type: string
                    minItems: 1
                    type: array
                  table:
                    description: Table is a name, or * (the default) for the whole
                      database.
                    type: string
                  user:
                    description: User is the account, as user@host, or user for any
                      host.
                    type: string
                required:
                - privileges
                type: object
            required:
            - forProvider
            type: object
          status:
            description: GrantStatus is what was found.
            properties:
              atProvider:
                description: GrantObservation is a grant as the server describes it.
                properties:
                  privileges:
                    description: Privileges are those that the account has there.
                    items:
                      type: string
                    type: array
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
