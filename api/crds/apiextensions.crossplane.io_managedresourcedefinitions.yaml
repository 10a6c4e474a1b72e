---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: managedresourcedefinitions.apiextensions.crossplane.io
spec:
  group: apiextensions.crossplane.io
  names:
    categories:
    - crossplane
    kind: ManagedResourceDefinition
    listKind: ManagedResourceDefinitionList
    plural: managedresourcedefinitions
    shortNames:
    - mrd
    - mrds
    singular: managedresourcedefinition
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.state
      name: STATE
      type: string
    - jsonPath: .status.conditions[?(@.type=='Established')].status
      name: ESTABLISHED
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A ManagedResourceDefinition is a kind that a provider offers.
          It gets a CustomResourceDefinition once it is active.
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
            description: The kind, and whether to serve it.
            properties:
              connectionDetails:
                description: The keys that the kind writes to a connection Secret,
                  for people to read.
                items:
                  description: A ConnectionDetail describes one key of a connection
                    Secret.
                  properties:
                    description:
                      description: What its value is.
                      type: string
                    name:
                      description: The key.
                      type: string
                  required:
                  - description
                  - name
                  type: object
                type: array
              conversion:
                description: How objects are converted between versions, as in a CustomResourceDefinition.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              group:
                description: The kind's API group.
                type: string
              names:
                description: The kind's names, as in a CustomResourceDefinition.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              preserveUnknownFields:
                description: Passed on to the CustomResourceDefinition.
                type: boolean
              scope:
                default: Namespaced
                description: Whether objects of the kind are in namespaces.
                enum:
                - Cluster
                - Namespaced
                type: string
              state:
                default: Inactive
                description: Active to serve the kind. There is no way back to Inactive.
                enum:
                - Active
                - Inactive
                type: string
                x-kubernetes-validations:
                - message: an active kind may have instances, and cannot be made inactive
                  rule: oldSelf != 'Active' || self == 'Active'
              versions:
                description: The kind's versions, as in a CustomResourceDefinition.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            required:
            - group
            - names
            - versions
            type: object
          status:
            default:
              observedGeneration: -1
            description: Whether the kind is served.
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
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
