---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: cronoperations.ops.crossplane.io
spec:
  group: ops.crossplane.io
  names:
    categories:
    - crossplane
    kind: CronOperation
    listKind: CronOperationList
    plural: cronoperations
    shortNames:
    - cronops
    singular: cronoperation
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.schedule
      name: SCHEDULE
      type: string
    - jsonPath: .status.conditions[?(@.type=='Synced')].status
      name: SYNCED
      type: string
    - jsonPath: .status.lastScheduleTime
      name: LAST SCHEDULE
      type: date
    - jsonPath: .status.lastSuccessfulTime
      name: LAST SUCCESS
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A CronOperation makes Operations on a schedule.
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
            description: When to run what.
            properties:
              concurrencyPolicy:
                default: Allow
                description: While an earlier Operation runs, Allow starts the next
                  beside it, Forbid waits, and Replace deletes the earlier one.
                enum:
                - Allow
                - Forbid
                - Replace
                type: string
              failedHistoryLimit:
                default: 1
                description: How many Operations that failed to keep.
                format: int32
                minimum: 0
                type: integer
              operationTemplate:
                description: What each Operation is made from.
                properties:
                  metadata:
                    description: Each Operation's labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: The annotations to set.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: The labels to set.
                        type: object
                    type: object
                  spec:
                    description: Each Operation's spec.
                    properties:
                      mode:
                        default: Pipeline
                        description: Pipeline is the only mode.
                        enum:
                        - Pipeline
                        type: string
                      pipeline:
                        description: The steps, run in order. They see no composite
                          resource, only what they require.
                        items:
                          description: A PipelineStep calls one function.
                          properties:
                            credentials:
                              description: Secrets to hand to the function.
                              items:
                                description: FunctionCredentials hand a whole Secret
                                  to a function.
                                properties:
                                  name:
                                    description: The name under which the function
                                      finds them.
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
                              description: 'The function to call: a built-in one or
                                an installed Function.'
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                              required:
                              - name
                              type: object
                            input:
                              description: 'The function''s settings: an object with
                                an apiVersion and a kind.'
                              type: object
                              x-kubernetes-embedded-resource: true
                              x-kubernetes-preserve-unknown-fields: true
                            requirements:
                              description: What to look up before the function's first
                                call.
                              properties:
                                requiredResources:
                                  description: Objects to pass.
                                  items:
                                    description: A RequiredResource selects objects
                                      by name or by labels; with neither, all of the
                                      kind.
                                    properties:
                                      apiVersion:
                                        description: The group and version, such as
                                          example.org/v1.
                                        type: string
                                      kind:
                                        description: The kind, such as Database.
                                        type: string
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: Labels that the objects must
                                          all have.
                                        type: object
                                      name:
                                        description: The name of the one object to
                                          pass.
                                        type: string
                                      namespace:
                                        description: The namespace to look in. Without
                                          one, labels match in all namespaces.
                                        type: string
                                      requirementName:
                                        description: The name under which the function
                                          finds the objects.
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
                                    description: A RequiredSchema selects a kind's
                                      schema.
                                    properties:
                                      apiVersion:
                                        description: The group and version, such as
                                          example.org/v1.
                                        type: string
                                      kind:
                                        description: The kind, such as Database.
                                        type: string
                                      requirementName:
                                        description: The name under which the function
                                          finds the schema.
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
                        description: After this many failed attempts the Operation
                          gives up. It always makes one.
                        format: int64
                        minimum: 0
                        type: integer
                    required:
                    - pipeline
                    type: object
                required:
                - spec
                type: object
              schedule:
                description: Five cron fields, or a word such as @daily or "@every
                  90m". Times are UTC unless it starts with CRON_TZ=ZONE.
                type: string
              startingDeadlineSeconds:
                description: How late an Operation may start. Without it, the latest
                  one that was missed starts however late.
                format: int64
                maximum: 2147483647
                minimum: 0
                type: integer
              successfulHistoryLimit:
                default: 3
                description: How many Operations that succeeded to keep.
                format: int32
                minimum: 0
                type: integer
            required:
            - operationTemplate
            - schedule
            type: object
          status:
            default:
              observedGeneration: -1
            description: What has run.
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
              lastHandledReconcileAt:
                description: The last value of the annotation crossplane.io/reconcile-requested-at
                  that was acted on.
                type: string
              lastScheduleTime:
                description: When the latest Operation was due.
                format: date-time
                type: string
              lastSuccessfulTime:
                description: When an Operation last succeeded.
                format: date-time
                type: string
              observedGeneration:
                description: The metadata.generation that this status describes. It
                  is -1 until the controller has reported.
                format: int64
                type: integer
              runningOperationRefs:
                description: The Operations that have not finished.
                items:
                  description: A NameReference points at a cluster-scoped object.
                  properties:
                    name:
                      description: The object's name.
                      type: string
                  required:
                  - name
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name becomes a label of each Operation, so it may have 63 characters
            at most
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
