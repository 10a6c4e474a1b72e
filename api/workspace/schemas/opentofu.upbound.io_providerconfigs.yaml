---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: providerconfigs.opentofu.upbound.io
spec:
  group: opentofu.upbound.io
  names:
    kind: ProviderConfig
    listKind: ProviderConfigList
    plural: providerconfigs
    singular: providerconfig
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: 'A ProviderConfig is what Workspaces share: credentials, provider
          settings and a backend.'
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
            description: ProviderConfigSpec is what is put beside each module.
            properties:
              backendFile:
                description: BackendFile is the content of a file for -backend-config.
                type: string
              configuration:
                description: Configuration is HCL that is added to the module, such
                  as provider and backend blocks.
                type: string
              credentials:
                description: Credentials are files to put in the module's folder.
                  One named .git-credentials is used to fetch modules.
                items:
                  description: A CredentialsFile is a file, and where its content
                    comes from. A namespaced config may use only None and Secret.
                  properties:
                    env:
                      description: An EnvironmentVariable is one of the control plane's
                        own.
                      properties:
                        name:
                          description: The variable's name.
                          type: string
                      required:
                      - name
                      type: object
                    filename:
                      type: string
                    fs:
                      description: A FilePath names a file where the control plane
                        runs.
                      properties:
                        path:
                          description: The file's path.
                          type: string
                      required:
                      - path
                      type: object
                    source:
                      description: A CredentialsSource is where a provider's credentials
                        come from.
                      enum:
                      - None
                      - Secret
                      - InjectedIdentity
                      - Environment
                      - Filesystem
                      type: string
                  required:
                  - filename
                  - source
                  type: object
                type: array
              pluginCache:
                description: PluginCache, unless it is false, lets Workspaces share
                  downloaded providers.
                type: boolean
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
