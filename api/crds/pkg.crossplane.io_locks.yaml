---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: locks.pkg.crossplane.io
spec:
  group: pkg.crossplane.io
  names:
    kind: Lock
    listKind: LockList
    plural: locks
    singular: lock
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Resolved')].status
      name: RESOLVED
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: The Lock lists the installed packages and what each needs. The
          plane writes it.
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
          packages:
            description: One entry a repository.
            items:
              description: A LockPackage is an installed package.
              properties:
                apiVersion:
                  description: The group and version of the package's kind.
                  type: string
                dependencies:
                  description: The packages that it needs.
                  items:
                    description: A Dependency is a package that another needs.
                    properties:
                      apiVersion:
                        description: The group and version of the package's kind.
                        type: string
                      constraints:
                        description: A range of versions, or a digest.
                        type: string
                      kind:
                        description: The package's kind.
                        type: string
                      package:
                        description: The registry and repository.
                        type: string
                      type:
                        description: The older way to give the kind.
                        enum:
                        - Configuration
                        - Provider
                        - Function
                        type: string
                    required:
                    - constraints
                    - package
                    type: object
                  type: array
                installedAs:
                  description: The name of the Provider, Configuration or Function.
                  type: string
                kind:
                  description: The package's kind.
                  type: string
                name:
                  description: The name of the active revision, or of the package
                    if something built in stands in for it.
                  type: string
                resolvedVersion:
                  description: The tag, where the package was named by a tag and a
                    digest together.
                  type: string
                source:
                  description: The registry and repository.
                  type: string
                type:
                  description: The older way to give the kind.
                  enum:
                  - Configuration
                  - Provider
                  - Function
                  type: string
                version:
                  description: The tag or digest.
                  type: string
              required:
              - dependencies
              - name
              - source
              - version
              type: object
            type: array
          status:
            default:
              observedGeneration: -1
            description: Whether every package has what it needs.
            properties:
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
              observedGeneration:
                description: The metadata.generation that this status describes. It
                  is -1 until the controller has reported.
                format: int64
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
