---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: directories.local.monoplane.dev
spec:
  group: local.monoplane.dev
  names:
    kind: Directory
    listKind: DirectoryList
    plural: directories
    singular: directory
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.atProvider.path
      name: PATH
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A Directory is a folder below the control plane's local root.
          It is removed only once it holds no files.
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
            description: DirectorySpec is what is asked of a folder.
            properties:
              forProvider:
                description: DirectoryParameters are the settings that the folder
                  is kept at.
                properties:
                  mode:
                    description: Permissions in octal, such as "0750". A folder starts
                      with 0755.
                    pattern: ^0?7[0-7]{2}$
                    type: string
                  path:
                    description: |-
                      Where the folder is, relative to the local root, or to the namespace's folder in it.
                      The default is the external name. Missing folders above it are made.
                    maxLength: 1024
                    type: string
                type: object
            required:
            - forProvider
            type: object
          status:
            description: DirectoryStatus is what was found of a folder.
            properties:
              atProvider:
                description: DirectoryObservation is the folder as it was last seen.
                properties:
                  directory:
                    description: What a File of the same scope puts in spec.forProvider.directory
                      to be in this folder.
                    type: string
                  mode:
                    description: Permissions in octal.
                    type: string
                  path:
                    description: Where the folder is, relative to the local root.
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
