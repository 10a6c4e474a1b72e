---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: defaultprivileges.postgresql.sql.crossplane.io
spec:
  group: postgresql.sql.crossplane.io
  names:
    kind: DefaultPrivileges
    listKind: DefaultPrivilegesList
    plural: defaultprivileges
    singular: defaultprivileges
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.forProvider.role
      name: ROLE
      type: string
    - jsonPath: .spec.forProvider.targetRole
      name: TARGET_ROLE
      type: string
    - jsonPath: .spec.forProvider.schema
      name: SCHEMA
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
        description: DefaultPrivileges give a role privileges on whatever another
          role creates from then on.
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
            description: DefaultPrivilegesSpec is what is asked for.
            properties:
              forProvider:
                description: DefaultPrivilegesParameters describe default privileges.
                properties:
                  database:
                    description: Database is where the objects are created. Without
                      it, that is the ProviderConfig's defaultDatabase.
                    type: string
                  objectType:
                    description: ObjectType is the sort of object.
                    enum:
                    - table
                    - sequence
                    - function
                    - schema
                    - type
                    type: string
                  privileges:
                    description: Privileges are SQL's, such as SELECT or ALL.
                    items:
                      pattern: ^[A-Z]+( [A-Z]+)*$
                      type: string
                    minItems: 1
                    type: array
                  role:
                    description: Role receives the privileges. The name public stands
                      for every role.
                    type: string
                  schema:
                    description: Schema is where in it they are created. It is needed
                      for every objectType except schema.
                    type: string
                  targetRole:
                    description: TargetRole is the role that creates the objects.
                    type: string
                  withOption:
                    description: WithOption, if GRANT, lets the role pass the privileges
                      on. ADMIN is for memberships, and is refused.
                    enum:
                    - ADMIN
                    - GRANT
                    type: string
                required:
                - objectType
                - targetRole
                type: object
            required:
            - forProvider
            type: object
          status:
            description: DefaultPrivilegesStatus is what was found.
            properties:
              atProvider:
                description: DefaultPrivilegesObservation is default privileges as
                  the server describes them.
                properties:
                  privileges:
                    description: Privileges are those asked for that are in force,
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
