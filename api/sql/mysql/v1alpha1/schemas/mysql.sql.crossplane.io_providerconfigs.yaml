---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: providerconfigs.mysql.sql.crossplane.io
spec:
  group: mysql.sql.crossplane.io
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
        description: A ProviderConfig says how to reach a MySQL or MariaDB server.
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
                  username and password.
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
                    - MySQLConnectionSecret
                    type: string
                required:
                - source
                type: object
              tls:
                description: |-
                  TLS is whether to encrypt if the server offers it (preferred, the default), always (skip-verify), always and
                  with a check of the server's certificate ("true"), or as tlsConfig says (custom).
                enum:
                - "true"
                - skip-verify
                - preferred
                - custom
                type: string
              tlsConfig:
                description: 'TLSConfig goes with tls: custom.'
                properties:
                  caCert:
                    description: PEM has a secretRef to text in that format.
                    type: object
                  clientCert:
                    description: PEM has a secretRef to text in that format.
                    type: object
                  clientKey:
                    description: PEM has a secretRef to text in that format.
                    type: object
                  insecureSkipVerify:
                    description: InsecureSkipVerify accepts any certificate from the
                      server.
                    type: boolean
                type: object
            required:
            - credentials
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
