---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: roles.postgresql.sql.crossplane.io
spec:
  group: postgresql.sql.crossplane.io
  names:
    kind: Role
    listKind: RoleList
    plural: roles
    singular: role
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.forProvider.connectionLimit
      name: CONN LIMIT
      type: integer
    - jsonPath: .status.atProvider.privilegesAsClauses
      name: PRIVILEGES
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A Role is a user or group on a PostgreSQL server, named by its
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
            description: RoleSpec is what is asked for.
            properties:
              forProvider:
                description: RoleParameters describe a role.
                properties:
                  configurationParameters:
                    description: |-
                      ConfigurationParameters are the settings that the role's sessions start with. A list, even an empty one,
                      removes every setting that is not in it.
                    items:
                      description: A ConfigurationParameter is one of the server's
                        settings.
                      properties:
                        name:
                          description: Name is the setting, such as statement_timeout.
                          type: string
                        value:
                          description: Value is its text. The items of a list such
                            as search_path are separated by commas, and may be quoted.
                          type: string
                      type: object
                    type: array
                  connectionLimit:
                    description: ConnectionLimit is the most sessions at once, or
                      -1 for any number.
                    format: int32
                    minimum: -1
                    type: integer
                  passwordRotationTrigger:
                    description: |-
                      PasswordRotationTrigger is a time at which the generated password is replaced, unless it was set later than that.
                      A password from passwordSecretRef is never rotated.
                    format: date-time
                    type: string
                  privileges:
                    description: Privileges are what the role may do on the server
                      as a whole.
                    properties:
                      bypassRls:
                        description: BypassRLS exempts it from row security.
                        type: boolean
                      createDb:
                        description: CreateDB lets it make databases.
                        type: boolean
                      createRole:
                        description: CreateRole lets it make and manage other roles.
                        type: boolean
                      inherit:
                        description: Inherit lets it use its groups' privileges without
                          SET ROLE.
                        type: boolean
                      login:
                        description: Login lets it connect.
                        type: boolean
                      replication:
                        description: Replication lets it stream changes from the server.
                        type: boolean
                      superUser:
                        description: SuperUser exempts the role from all permission
                          checks.
                        type: boolean
                    type: object
                type: object
            required:
            - forProvider
            type: object
          status:
            description: RoleStatus is what was found.
            properties:
              atProvider:
                description: RoleObservation is a role as the server describes it.
                properties:
                  configurationParameters:
                    description: ConfigurationParameters are the settings stored for
                      it.
                    items:
                      description: A ConfigurationParameter is one of the server's
                        settings.
                      properties:
                        name:
                          description: Name is the setting, such as statement_timeout.
                          type: string
                        value:
                          description: Value is its text. The items of a list such
                            as search_path are separated by commas, and may be quoted.
                          type: string
                      type: object
                    type: array
                  lastPasswordChange:
                    description: LastPasswordChange is when Monoplane last sent the
                      server a password for it.
                    format: date-time
                    type: string
                  privilegesAsClauses:
                    description: PrivilegesAsClauses are its attributes in SQL's words,
                      such as LOGIN and NOCREATEDB.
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
