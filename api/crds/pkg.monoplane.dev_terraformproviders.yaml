---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: terraformproviders.pkg.monoplane.dev
spec:
  group: pkg.monoplane.dev
  names:
    categories:
    - crossplane
    - pkg
    kind: TerraformProvider
    listKind: TerraformProviderList
    plural: terraformproviders
    singular: terraformprovider
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Installed')].status
      name: INSTALLED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Healthy')].status
      name: HEALTHY
      type: string
    - jsonPath: .spec.source
      name: SOURCE
      type: string
    - jsonPath: .status.version
      name: VERSION
      type: string
    - jsonPath: .status.activeKinds
      name: ACTIVE
      type: integer
    - jsonPath: .status.kinds
      name: KINDS
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A TerraformProvider serves the resources of a Terraform or OpenTofu
          provider as managed resources.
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
            description: Which provider to install, and which of its kinds to serve.
            properties:
              activate:
                description: |-
                  Names of CRDs to serve before anything uses them. A * stands for any text, as in "*.s3.aws.m.upbound.io".
                  Taking a name out does not remove its CRD.
                items:
                  maxLength: 253
                  pattern: ^[a-z0-9.*-]+$
                  type: string
                maxItems: 2000
                type: array
                x-kubernetes-list-type: atomic
              source:
                description: 'The provider''s address: NAMESPACE/TYPE, as in hashicorp/aws,
                  or HOST/NAMESPACE/TYPE. Its type cannot be changed.'
                maxLength: 255
                type: string
                x-kubernetes-validations:
                - message: write NAMESPACE/TYPE, as in hashicorp/aws, or HOST/NAMESPACE/TYPE
                  rule: self.matches('^([^/]+/){1,2}[^/]+$')
                - message: 'its last part names the provider''s kinds, and cannot
                    be changed: make another TerraformProvider'
                  rule: self.substring(self.lastIndexOf('/') + 1).lowerAscii() ==
                    oldSelf.substring(oldSelf.lastIndexOf('/') + 1).lowerAscii()
              version:
                description: A version, or a constraint such as "~> 6.0". The newest
                  match is installed, and kept for as long as it matches.
                maxLength: 255
                type: string
            required:
            - source
            type: object
          status:
            default:
              observedGeneration: -1
            description: What is installed, and whether it is well.
            properties:
              activeKinds:
                description: How many of those are served.
                format: int64
                type: integer
              conditions:
                description: What is known about the object, one entry a type.
                items:
                  description: A Condition is one aspect of an object's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    observedGeneration:
                      description: The metadata.generation that this condition describes.
                      format: int64
                      type: integer
                    reason:
                      description: The cause, as one word for programs to match.
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, such as Ready or Synced.
                      type: string
                  required:
                  - lastTransitionTime
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              hash:
                description: The hash of the provider's files, as in Terraform's lock
                  file. Other content under this version is refused.
                type: string
              kinds:
                description: How many kinds of managed resource the provider has.
                format: int64
                type: integer
              observedGeneration:
                description: The metadata.generation that this status describes. It
                  is -1 until the controller has reported.
                format: int64
                type: integer
              platform:
                description: The system and processor that the hash is for.
                type: string
              source:
                description: The address of the provider in use.
                type: string
              version:
                description: The version in use.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
