---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: providerconfigs.gcp.upbound.io
spec:
  group: gcp.upbound.io
  names:
    kind: ProviderConfig
    listKind: ProviderConfigList
    plural: providerconfigs
    singular: providerconfig
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.projectID
      name: PROJECT-ID
      type: string
    - jsonPath: .spec.credentials.source
      name: SOURCE
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A ProviderConfig says how to sign in to one Google Cloud project.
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
            description: ProviderConfigSpec is an identity and a project.
            properties:
              billingProject:
                description: With userProjectOverride, count them against this project.
                type: string
              credentials:
                description: Credentials are the identity to use.
                properties:
                  env:
                    description: For the source Environment.
                    properties:
                      name:
                        description: The variable's name.
                        type: string
                    required:
                    - name
                    type: object
                  fs:
                    description: For the source Filesystem.
                    properties:
                      path:
                        description: The file's path.
                        type: string
                    required:
                    - path
                    type: object
                  impersonateServiceAccount:
                    description: For the source ImpersonateServiceAccount.
                    properties:
                      name:
                        description: Its email address.
                        type: string
                    required:
                    - name
                    type: object
                  source:
                    description: |-
                      Secret, Environment and Filesystem hold a JSON key. AccessToken reads an OAuth token from secretRef.
                      InjectedIdentity is the control plane's own, which ImpersonateServiceAccount uses to act as another account.
                      A namespaced config may use only Secret and AccessToken.
                    enum:
                    - Secret
                    - AccessToken
                    - ImpersonateServiceAccount
                    - InjectedIdentity
                    - Environment
                    - Filesystem
                    type: string
                required:
                - source
                type: object
              projectID:
                description: The project of each resource that names none of its own.
                minLength: 1
                type: string
              userProjectOverride:
                description: Count requests against the resource's project, not against
                  that of the credentials.
                type: boolean
            required:
            - credentials
            - projectID
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
