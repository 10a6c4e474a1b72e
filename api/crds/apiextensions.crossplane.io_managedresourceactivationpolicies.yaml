---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: managedresourceactivationpolicies.apiextensions.crossplane.io
spec:
  group: apiextensions.crossplane.io
  names:
    categories:
    - crossplane
    kind: ManagedResourceActivationPolicy
    listKind: ManagedResourceActivationPolicyList
    plural: managedresourceactivationpolicies
    shortNames:
    - mrap
    singular: managedresourceactivationpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Healthy')].status
      name: HEALTHY
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A ManagedResourceActivationPolicy activates kinds of managed
          resource by name.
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
            description: Which kinds to activate.
            properties:
              activate:
                description: |-
                  Names of ManagedResourceDefinitions. A * stands for any text, as in "*.s3.aws.m.upbound.io".
                  Taking a name out leaves its kind active.
                items:
                  type: string
                minItems: 1
                type: array
            required:
            - activate
            type: object
          status:
            default:
              observedGeneration: -1
            description: Which kinds matched.
            properties:
              activated:
                description: The ManagedResourceDefinitions that match.
                items:
                  type: string
                type: array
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
