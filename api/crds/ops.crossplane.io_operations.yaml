---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: operations.ops.crossplane.io
spec:
  group: ops.crossplane.io
  names:
    categories:
    - crossplane
    kind: Operation
    listKind: OperationList
    plural: operations
    shortNames:
    - ops
    singular: operation
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Synced')].status
      name: SYNCED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Succeeded')].status
      name: SUCCEEDED
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An Operation runs a pipeline once, and applies the resources
          that it returns.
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
            description: What to run.
            properties:
              mode:
                default: Pipeline
                description: Pipeline is the only mode.
                enum:
                - Pipeline
                type: string
              pipeline:
                description: The steps, run in order. They see no composite resource,
                  only what they require.
                items:
                  description: A PipelineStep calls one function.
                  properties:
                    credentials:
                      description: Secrets to hand to the function.
                      items:
                        description: FunctionCredentials hand a whole Secret to a
                          function.
                        properties:
                          name:
                            description: The name under which the function finds them.
                            type: string
                          secretRef:
                            description: The Secret to pass.
                            properties:
                              name:
                                description: The Secret's name.
                                type: string
                              namespace:
                                description: The Secret's namespace.
                                type: string
                            required:
                            - name
                            - namespace
                            type: object
                          source:
                            description: Secret, or None to pass nothing.
                            enum:
                            - None
                            - Secret
                            type: string
                        required:
                        - name
                        - source
                        type: object
                        x-kubernetes-validations:
                        - message: source Secret needs a secretRef
                          rule: self.source != 'Secret' || has(self.secretRef)
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    functionRef:
                      description: 'The function to call: a built-in one or an installed
                        Function.'
                      properties:
                        name:
                          description: The object's name.
                          type: string
                      required:
                      - name
                      type: object
                    input:
                      description: 'The function''s settings: an object with an apiVersion
                        and a kind.'
                      type: object
                      x-kubernetes-embedded-resource: true
                      x-kubernetes-preserve-unknown-fields: true
                    requirements:
                      description: What to look up before the function's first call.
                      properties:
                        requiredResources:
                          description: Objects to pass.
                          items:
                            description: A RequiredResource selects objects by name
                              or by labels; with neither, all of the kind.
                            properties:
                              apiVersion:
                                description: The group and version, such as example.org/v1.
                                type: string
                              kind:
                                description: The kind, such as Database.
                                type: string
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: Labels that the objects must all have.
                                type: object
                              name:
                                description: The name of the one object to pass.
                                type: string
                              namespace:
                                description: The namespace to look in. Without one,
                                  labels match in all namespaces.
                                type: string
                              requirementName:
                                description: The name under which the function finds
                                  the objects.
                                type: string
                            required:
                            - apiVersion
                            - kind
                            - requirementName
                            type: object
                            x-kubernetes-validations:
                            - message: give name or matchLabels, not both
                              rule: '!has(self.name) || !has(self.matchLabels)'
                          type: array
                          x-kubernetes-list-map-keys:
                          - requirementName
                          x-kubernetes-list-type: map
                        requiredSchemas:
                          description: Kinds whose OpenAPI schemas to pass.
                          items:
                            description: A RequiredSchema selects a kind's schema.
                            properties:
                              apiVersion:
                                description: The group and version, such as example.org/v1.
                                type: string
                              kind:
                                description: The kind, such as Database.
                                type: string
                              requirementName:
                                description: The name under which the function finds
                                  the schema.
                                type: string
                            required:
                            - apiVersion
                            - kind
                            - requirementName
                            type: object
                          type: array
                          x-kubernetes-list-map-keys:
                          - requirementName
                          x-kubernetes-list-type: map
                      type: object
                    step:
                      description: A name for the step, unique in the pipeline.
                      type: string
                  required:
                  - functionRef
                  - step
                  type: object
                maxItems: 99
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - step
                x-kubernetes-list-type: map
              retryLimit:
                default: 5
                description: After this many failed attempts the Operation gives up.
                  It always makes one.
                format: int64
                minimum: 0
                type: integer
            required:
            - pipeline
            type: object
          status:
            default:
              observedGeneration: -1
            description: How it went.
            properties:
              appliedResourceRefs:
                description: The resources that any attempt applied.
                items:
                  description: An AppliedResourceReference points at a resource that
                    an Operation applied.
                  properties:
                    apiVersion:
                      description: The group and version, such as example.org/v1.
                      type: string
                    kind:
                      description: The kind, such as Database.
                      type: string
                    name:
                      description: The resource's name.
                      type: string
                    namespace:
                      description: The resource's namespace, if it has one.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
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
              failures:
                description: How many attempts have failed.
                format: int64
                type: integer
              lastHandledReconcileAt:
                description: The last value of the annotation crossplane.io/reconcile-requested-at
                  that was acted on.
                type: string
              nextAttemptTime:
                description: When the next attempt is due, after one that failed.
                format: date-time
                type: string
              observedGeneration:
                description: The metadata.generation that this status describes. It
                  is -1 until the controller has reported.
                format: int64
                type: integer
              pipeline:
                description: What the steps of the last attempt gave as output.
                items:
                  description: StepStatus is the output of one step.
                  properties:
                    output:
                      description: What its function chose to say.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    step:
                      description: The step's name.
                      type: string
                  required:
                  - step
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
