---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: providerconfigs.postgresql.sql.crossplane.io
spec:
  group: postgresql.sql.crossplane.io
  names:
    kind: ProviderConfig
    listKind: ProviderConfigList
    plural: providerconfigs
    singular: providerconfig
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.credentials.connectionSecretRef.name
      name: SECRET-NAME
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A ProviderConfig says how to reach a PostgreSQL server.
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
            description: ProviderConfigSpec is a server and how to connect to it.
            properties:
              credentials:
                description: Credentials name a Secret with the keys endpoint, port,
                  username and password, and optionally ca.crt.
                properties:
                  secretKeyMapping:
                    description: SecretKeyMapping is for a Secret whose keys have
                      other names.
                    properties:
                      endpoint:
                        type: string
                      password:
                        type: string
                      port:
                        type: string
                      username:
                        type: string
                    type: object
                  source:
                    description: Source has one possible value.
                    enum:
                    - PostgreSQLConnectionSecret
                    type: string
                required:
                - source
                type: object
              defaultDatabase:
                default: postgres
                description: DefaultDatabase is the database to connect to for work
                  that belongs to no other.
                type: string
              sslMode:
                default: verify-full
                description: |-
                  SSLMode is whether to encrypt (require), also check the server's certificate (verify-ca), and also check that
                  the certificate is for the endpoint (verify-full).
                enum:
                - disable
                - require
                - verify-ca
                - verify-full
                type: string
            required:
            - credentials
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
