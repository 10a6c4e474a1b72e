---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: grants.postgresql.sql.crossplane.io
spec:
  group: postgresql.sql.crossplane.io
  names:
    kind: Grant
    listKind: GrantList
    plural: grants
    singular: grant
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.forProvider.role
      name: ROLE
      type: string
    - jsonPath: .spec.forProvider.memberOf
      name: MEMBER OF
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
        description: A Grant gives a role privileges on a database or on things in
          one, or makes it a member of another role.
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
                description: GrantParameters describe a grant. It has either memberOf,
                  or privileges and what they are on.
                properties:
                  columns:
                    description: Columns narrows the grant to these columns of each
                      table.
                    items:
                      type: string
                    type: array
                  database:
                    description: Database is what the privileges are on, or where
                      the things that they are on are found.
                    type: string
                  foreignDataWrappers:
                    description: ForeignDataWrappers are wrappers in the database.
                    items:
                      type: string
                    type: array
                  foreignServers:
                    description: ForeignServers are foreign servers in the database.
                    items:
                      type: string
                    type: array
                  memberOf:
                    description: MemberOf is the role to join.
                    type: string
                  privileges:
                    description: Privileges are SQL's, such as CONNECT, SELECT or
                      ALL.
                    items:
                      pattern: ^[A-Z]+( [A-Z]+)*$
                      type: string
                    minItems: 1
                    type: array
                  revokePublicOnDb:
                    description: |-
                      RevokePublicOnDB takes away what every role may do with the database by default, which includes connecting.
                      It is only for a grant on the database itself, and is not undone when the grant is deleted.
                    type: boolean
                  role:
                    description: Role receives the grant. The name public stands for
                      every role.
                    type: string
                  routines:
                    description: Routines are functions or procedures in the schema.
                    items:
                      description: A Routine names a function or procedure.
                      properties:
                        args:
                          description: Arguments are the types of its input arguments,
                            in order.
                          items:
                            type: string
                          type: array
                        name:
                          description: Name is without the schema.
                          type: string
                      type: object
                    type: array
                  schema:
                    description: Schema is what the privileges are on, or where the
                      tables, sequences or routines are found.
                    type: string
                  sequences:
                    description: Sequences are sequences in the schema.
                    items:
                      type: string
                    type: array
                  tables:
                    description: Tables are tables or views in the schema.
                    items:
                      type: string
                    type: array
                  withInherit:
                    description: WithInherit says whether the member has that role's
                      privileges without SET ROLE. It needs PostgreSQL 16.
                    type: boolean
                  withOption:
                    description: 'WithOption lets the role pass the grant on: GRANT
                      for privileges, ADMIN for a membership.'
                    enum:
                    - ADMIN
                    - GRANT
                    type: string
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
                    description: Privileges are those asked for that the role holds,
                      with ALL spelled out.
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
