---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: providerconfigs.azure.upbound.io
spec:
  group: azure.upbound.io
  names:
    kind: ProviderConfig
    listKind: ProviderConfigList
    plural: providerconfigs
    singular: providerconfig
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.credentials.source
      name: SOURCE
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A ProviderConfig says how to sign in to one Azure subscription.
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
            description: ProviderConfigSpec is an identity and a subscription. Each
              ID here wins over the one in the credentials.
            properties:
              clientID:
                description: The application or user-assigned identity to sign in
                  as.
                type: string
              credentials:
                description: Credentials are the identity to use.
                properties:
                  fs:
                    description: For the source Filesystem.
                    properties:
                      path:
                        description: The file's path.
                        type: string
                    required:
                    - path
                    type: object
                  source:
                    description: |-
                      Secret and Filesystem hold a service principal as JSON. The others are identities of the control plane.
                      A namespaced config may use only Secret.
                    enum:
                    - Secret
                    - UserAssignedManagedIdentity
                    - SystemAssignedManagedIdentity
                    - OIDCTokenFile
                    - Filesystem
                    type: string
                required:
                - source
                type: object
              environment:
                description: 'The cloud: public, which is the default, usgovernment
                  or china.'
                type: string
              features:
                description: Switches of the provider's behaviour.
                properties:
                  postgreSQLFlexibleServer:
                    description: FlexibleServerFeatures are for PostgreSQL flexible
                      servers.
                    properties:
                      restartServerOnConfigurationValueChange:
                        description: Restart a server when a setting changes that
                          takes effect only at a start. The default is true.
                        type: boolean
                    type: object
                type: object
              msiEndpoint:
                description: Where a managed identity gets its tokens, if not from
                  the machine's metadata service.
                type: string
              oidcTokenFilePath:
                description: The token for the source OIDCTokenFile. The default is
                  the file that AZURE_FEDERATED_TOKEN_FILE names.
                type: string
              storageUseAzureAD:
                description: Reach blobs and queues as the identity, not with a storage
                  account's keys.
                type: boolean
              subscriptionID:
                description: The subscription that holds the resources.
                type: string
              tenantID:
                description: The Microsoft Entra tenant to sign in to.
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
