---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: extensions.postgresql.sql.crossplane.io
spec:
  group: postgresql.sql.crossplane.io
  names:
    kind: Extension
    listKind: ExtensionList
    plural: extensions
    singular: extension
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.forProvider.database
      name: DATABASE
      type: string
    - jsonPath: .spec.forProvider.extension
      name: EXTENSION
      type: string
    - jsonPath: .status.atProvider.version
      name: VERSION
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An Extension is an extension installed in a PostgreSQL database.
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
            description: ExtensionSpec is what is asked for.
            properties:
              forProvider:
                description: ExtensionParameters describe an extension.
                properties:
                  database:
                    description: Database is where it is installed. Without it, that
                      is the ProviderConfig's defaultDatabase.
                    type: string
                  extension:
                    description: Extension is its name, such as hstore.
                    type: string
                  schema:
                    description: Schema holds its objects. Changing it replaces an
                      extension that cannot be moved.
                    type: string
                  version:
                    description: Version is the one to install or update to. Without
                      it, the server's default is installed and then left alone.
                    type: string
                required:
                - extension
                type: object
            required:
            - forProvider
            type: object
          status:
            description: ExtensionStatus is what was found.
            properties:
              atProvider:
                description: ExtensionObservation is an extension as the server describes
                  it.
                properties:
                  schema:
                    type: string
                  version:
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
