---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: files.local.monoplane.dev
spec:
  group: local.monoplane.dev
  names:
    kind: File
    listKind: FileList
    plural: files
    singular: file
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.atProvider.path
      name: PATH
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A File is a file below the control plane's local root.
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
            description: FileSpec is what is asked of a file.
            properties:
              forProvider:
                description: FileParameters are the settings that the file is kept
                  at.
                properties:
                  content:
                    description: The file's text. With neither this nor contentSecretRef,
                      the file starts empty and may hold anything.
                    type: string
                  directory:
                    description: A folder to put in front of path.
                    maxLength: 1024
                    type: string
                  mode:
                    description: Permissions in octal, such as "0640". A file starts
                      with 0644, or 0600 if its content is from a Secret.
                    pattern: ^0?[4-7][0-7]{2}$
                    type: string
                  path:
                    description: |-
                      Where the file is, relative to the local root, or to the namespace's folder in it.
                      The default is the external name. Missing folders are made.
                    maxLength: 1024
                    type: string
                type: object
            required:
            - forProvider
            type: object
          status:
            description: FileStatus is what was found of a file.
            properties:
              atProvider:
                description: FileObservation is the file as it was last seen.
                properties:
                  mode:
                    description: Permissions in octal.
                    type: string
                  path:
                    description: Where the file is, relative to the local root.
                    type: string
                  sha256:
                    description: The SHA-256 of the content in hex, when spec.forProvider.content
                      is set.
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
