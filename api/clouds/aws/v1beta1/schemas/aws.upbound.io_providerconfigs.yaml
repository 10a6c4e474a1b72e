---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: providerconfigs.aws.upbound.io
spec:
  group: aws.upbound.io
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
        description: A ProviderConfig says how to sign in to one AWS account.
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
            description: ProviderConfigSpec is an identity, and where to reach AWS
              with it.
            properties:
              assumeRoleChain:
                description: Roles to assume, each with the one before it. The last
                  decides the account.
                items:
                  description: A Role is one step of a chain.
                  properties:
                    externalID:
                      description: The value that the role's trust policy expects
                        in sts:ExternalId.
                      type: string
                    roleARN:
                      description: The role to assume.
                      type: string
                    tags:
                      description: Tags for the session.
                      items:
                        description: A Tag is a session tag.
                        properties:
                          key:
                            type: string
                          value:
                            type: string
                        required:
                        - key
                        - value
                        type: object
                      type: array
                    transitiveTagKeys:
                      description: The keys of those tags that later sessions of the
                        chain keep.
                      items:
                        type: string
                      type: array
                  required:
                  - roleARN
                  type: object
                type: array
              credentials:
                description: Credentials are the identity to start from.
                properties:
                  source:
                    description: |-
                      Secret reads an AWS credentials file from secretRef. IRSA and PodIdentity use what EKS gives the control plane's
                      pod, and WebIdentity trades a token for a role. A namespaced config may use only Secret.
                    enum:
                    - Secret
                    - IRSA
                    - WebIdentity
                    - PodIdentity
                    type: string
                  webIdentity:
                    description: For the source WebIdentity.
                    properties:
                      roleARN:
                        description: The role to assume.
                        type: string
                      roleSessionName:
                        description: What CloudTrail calls the session.
                        type: string
                      tokenConfig:
                        description: Where the token is. The default is the file that
                          AWS_WEB_IDENTITY_TOKEN_FILE names.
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
                            enum:
                            - Secret
                            - Filesystem
                            type: string
                        required:
                        - source
                        type: object
                    required:
                    - roleARN
                    type: object
                required:
                - source
                type: object
              endpoint:
                description: For an emulator, a private endpoint or a partition other
                  than aws.
                properties:
                  hostnameImmutable:
                    description: Keep a bucket's name out of the host name, as s3_use_path_style
                      does.
                    type: boolean
                  partitionId:
                    description: The partition that the account is in.
                    enum:
                    - aws
                    - aws-cn
                    - aws-us-gov
                    - aws-eusc
                    - aws-iso
                    - aws-iso-b
                    - aws-iso-e
                    - aws-iso-f
                    type: string
                  services:
                    description: |-
                      The services to reach at the URL, by the Terraform provider's names for them. STS is always among them.
                      Without a list, all are.
                    items:
                      type: string
                    type: array
                  signingRegion:
                    description: The region to sign for when a request belongs to
                      no regional resource.
                    type: string
                  source:
                    description: Custom says that the URL is used as it is written,
                      which it always is.
                    enum:
                    - Custom
                    type: string
                  url:
                    description: A URL is the address of an endpoint.
                    properties:
                      static:
                        description: Such as http://localhost:4566.
                        pattern: ^https?://.+
                        type: string
                      type:
                        description: Static is the address in static. Auto is AWS's
                          own, in the partition.
                        enum:
                        - Static
                        - Auto
                        type: string
                    required:
                    - type
                    type: object
                    x-kubernetes-validations:
                    - message: the type Static needs static, and Auto takes none
                      rule: (self.type == 'Static') == has(self.static)
                required:
                - url
                type: object
              s3_use_path_style:
                description: Put a bucket's name in the path of a request, not in
                  its host name.
                type: boolean
              skip_credentials_validation:
                description: Do not try the credentials when connecting.
                type: boolean
              skip_metadata_api_check:
                description: Instance metadata is never asked, so false means the
                  same as true.
                type: boolean
              skip_region_validation:
                description: Accept a region that the provider does not know.
                type: boolean
              skip_requesting_account_id:
                description: |-
                  Keep the provider from looking up the account for the ARNs that it puts together itself. With a Static endpoint,
                  STS is not asked at all: the URL stands for the account, whose ID is taken to be 000000000000.
                type: boolean
            required:
            - credentials
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
