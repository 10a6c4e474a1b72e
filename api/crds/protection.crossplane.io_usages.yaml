---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: usages.protection.crossplane.io
spec:
  group: protection.crossplane.io
  names:
    categories:
    - crossplane
    kind: Usage
    listKind: UsageList
    plural: usages
    singular: usage
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.annotations.crossplane\.io/usage-details
      name: DETAILS
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: READY
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A Usage refuses the deletion of a namespaced resource, for a
          reason or while another resource exists.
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
            description: What is protected, and why.
            properties:
              by:
                description: The resource that needs it. The usage is deleted with
                  that resource.
                properties:
                  apiVersion:
                    description: The group and version, such as example.org/v1.
                    type: string
                  kind:
                    description: The kind, such as Database.
                    type: string
                  resourceRef:
                    description: The resource, by name. What the selector finds is
                      saved here.
                    properties:
                      name:
                        description: The resource's name.
                        type: string
                      namespace:
                        description: 'Only in the "of" of a namespaced Usage that
                          has a "by": another namespace than the Usage''s own.'
                        type: string
                    required:
                    - name
                    type: object
                  resourceSelector:
                    description: Finds the resource, once, while there is no resourceRef.
                    properties:
                      matchControllerRef:
                        description: 'Match only resources that have the same controller
                          as the usage: those of the same composite resource.'
                        type: boolean
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that the resource must all have.
                        type: object
                      namespace:
                        description: 'Only in the "of" of a namespaced Usage that
                          has a "by": another namespace than the Usage''s own.'
                        type: string
                    type: object
                required:
                - apiVersion
                - kind
                type: object
                x-kubernetes-validations:
                - message: give a resourceRef or a resourceSelector
                  rule: has(self.resourceRef) || has(self.resourceSelector)
              of:
                description: The resource that must not be deleted.
                properties:
                  apiVersion:
                    description: The group and version, such as example.org/v1.
                    type: string
                  kind:
                    description: The kind, such as Database.
                    type: string
                  resourceRef:
                    description: The resource, by name. What the selector finds is
                      saved here.
                    properties:
                      name:
                        description: The resource's name.
                        type: string
                      namespace:
                        description: 'Only in the "of" of a namespaced Usage that
                          has a "by": another namespace than the Usage''s own.'
                        type: string
                    required:
                    - name
                    type: object
                  resourceSelector:
                    description: Finds the resource, once, while there is no resourceRef.
                    properties:
                      matchControllerRef:
                        description: 'Match only resources that have the same controller
                          as the usage: those of the same composite resource.'
                        type: boolean
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that the resource must all have.
                        type: object
                      namespace:
                        description: 'Only in the "of" of a namespaced Usage that
                          has a "by": another namespace than the Usage''s own.'
                        type: string
                    type: object
                required:
                - apiVersion
                - kind
                type: object
                x-kubernetes-validations:
                - message: give a resourceRef or a resourceSelector
                  rule: has(self.resourceRef) || has(self.resourceSelector)
              reason:
                description: Why the resource must stay. Whoever tries to delete it
                  is told this.
                type: string
              replayDeletion:
                description: Once the usage is gone, delete the resource if a deletion
                  was refused meanwhile.
                type: boolean
            required:
            - of
            type: object
            x-kubernetes-validations:
            - message: say what uses the resource in by, or why it must stay in reason
              rule: has(self.by) || has(self.reason)
          status:
            default:
              observedGeneration: -1
            description: Whether the protection is in place.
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
