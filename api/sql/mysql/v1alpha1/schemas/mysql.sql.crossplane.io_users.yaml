---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: users.mysql.sql.crossplane.io
spec:
  group: mysql.sql.crossplane.io
  names:
    kind: User
    listKind: UserList
    plural: users
    singular: user
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A User is an account on a MySQL or MariaDB server. Its external
          name is user@host, or user for any host.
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
            description: UserSpec is what is asked for.
            properties:
              forProvider:
                description: UserParameters describe an account.
                properties:
                  authenticationPlugin:
                    description: AuthenticationPlugin lets the account sign in by
                      other means than a password.
                    properties:
                      authString:
                        description: AuthString is handed to the plugin.
                        type: string
                      name:
                        description: Name is the plugin's, such as AWSAuthenticationPlugin.
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  binlog:
                    description: BinLog, if false, keeps the statements for this resource
                      out of the binary log, and so from replicas.
                    type: boolean
                  resourceOptions:
                    description: ResourceOptions limit how much it may do.
                    properties:
                      maxConnectionsPerHour:
                        format: int32
                        minimum: 0
                        type: integer
                      maxQueriesPerHour:
                        format: int32
                        minimum: 0
                        type: integer
                      maxUpdatesPerHour:
                        format: int32
                        minimum: 0
                        type: integer
                      maxUserConnections:
                        description: MaxUserConnections is the most sessions at once.
                        format: int32
                        minimum: 0
                        type: integer
                    type: object
                type: object
            required:
            - forProvider
            type: object
          status:
            description: UserStatus is what was found.
            properties:
              atProvider:
                description: UserObservation is an account as the server describes
                  it.
                properties:
                  authenticationPlugin:
                    description: AuthenticationPlugin has only its name, since the
                      rest may be a password's hash.
                    properties:
                      authString:
                        description: AuthString is handed to the plugin.
                        type: string
                      name:
                        description: Name is the plugin's, such as AWSAuthenticationPlugin.
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  resourceOptionsAsClauses:
                    description: ResourceOptionsAsClauses are its limits in SQL's
                      words, such as MAX_USER_CONNECTIONS 10.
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
