---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: imageconfigs.pkg.crossplane.io
spec:
  group: pkg.crossplane.io
  names:
    categories:
    - crossplane
    kind: ImageConfig
    listKind: ImageConfigList
    plural: imageconfigs
    singular: imageconfig
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: An ImageConfig has settings for all packages whose references
          begin alike, dependencies included.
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
            description: Which packages, and their settings.
            properties:
              matchImages:
                description: The references that this is for.
                items:
                  description: An ImageMatch picks references.
                  properties:
                    prefix:
                      description: The text that a reference begins with, compared
                        letter by letter.
                      type: string
                    type:
                      default: Prefix
                      description: How to compare.
                      enum:
                      - Prefix
                      type: string
                  required:
                  - prefix
                  type: object
                minItems: 1
                type: array
              registry:
                description: How to reach the registry.
                properties:
                  authentication:
                    description: How to sign in.
                    properties:
                      pullSecretRef:
                        description: A Secret in the plane's namespace, used beside
                          the package's own pull secrets.
                        properties:
                          name:
                            description: The object's name.
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - pullSecretRef
                    type: object
                type: object
              rewriteImage:
                description: Pull from somewhere else. The other settings are matched
                  against the result.
                properties:
                  prefix:
                    description: The text that takes the place of the prefix that
                      matched.
                    type: string
                required:
                - prefix
                type: object
              runtime:
                description: How the program is run.
                properties:
                  configRef:
                    description: The DeploymentRuntimeConfig to use in place of the
                      one that the package names.
                    properties:
                      apiVersion:
                        default: pkg.crossplane.io/v1beta1
                        description: The config's group and version.
                        type: string
                      kind:
                        default: DeploymentRuntimeConfig
                        description: The config's kind.
                        type: string
                      name:
                        description: The config's name.
                        type: string
                    required:
                    - name
                    type: object
                type: object
              verification:
                description: Whose signature an image must bear.
                properties:
                  cosign:
                    description: The signers to accept.
                    properties:
                      authorities:
                        description: An image passes if any one of these vouches for
                          it.
                        items:
                          description: A CosignAuthority is a signer, known by a key
                            or by an identity.
                          properties:
                            attestations:
                              description: Statements that the signer must have made
                                about the image, in place of a plain signature.
                              items:
                                description: A CosignAttestation is a signed statement.
                                properties:
                                  name:
                                    description: What messages call the statement.
                                    type: string
                                  predicateType:
                                    description: The in-toto predicate type that it
                                      has.
                                    type: string
                                required:
                                - name
                                type: object
                              type: array
                            key:
                              description: The signer's public key.
                              properties:
                                hashAlgorithm:
                                  default: sha256
                                  description: The hash that was signed.
                                  type: string
                                secretRef:
                                  description: Where the key is, in PEM.
                                  properties:
                                    key:
                                      description: The key of the value.
                                      type: string
                                    name:
                                      description: The Secret's name.
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretRef
                              type: object
                            keyless:
                              description: The signer's identity, as Sigstore certifies
                                it.
                              properties:
                                identities:
                                  description: The certificate must be for one of
                                    these.
                                  items:
                                    description: A CosignIdentity is an account at
                                      an OIDC issuer.
                                    properties:
                                      issuer:
                                        description: The issuer's URL.
                                        type: string
                                      issuerRegExp:
                                        description: A regular expression for the
                                          issuer's URL.
                                        type: string
                                      subject:
                                        description: The account, such as an email
                                          address or a workflow's URL.
                                        type: string
                                      subjectRegExp:
                                        description: A regular expression for the
                                          account.
                                        type: string
                                    type: object
                                  type: array
                                insecureIgnoreSCT:
                                  description: Accept a certificate that has no proof
                                    of having been logged.
                                  type: boolean
                              required:
                              - identities
                              type: object
                            name:
                              description: What messages call the signer.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                    required:
                    - authorities
                    type: object
                  provider:
                    description: The format of the signatures.
                    enum:
                    - Cosign
                    type: string
                required:
                - provider
                type: object
            required:
            - matchImages
            type: object
        type: object
    served: true
    storage: true
    subresources: {}
