---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: compositionrevisions.apiextensions.crossplane.io
spec:
  group: apiextensions.crossplane.io
  names:
    categories:
    - crossplane
    kind: CompositionRevision
    listKind: CompositionRevisionList
    plural: compositionrevisions
    shortNames:
    - comprev
    singular: compositionrevision
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.revision
      name: REVISION
      type: string
    - jsonPath: .spec.compositeTypeRef.kind
      name: XR-KIND
      type: string
    - jsonPath: .spec.compositeTypeRef.apiVersion
      name: XR-APIVERSION
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          A CompositionRevision is a Composition as it once was. Monoplane makes one whenever a Composition
          changes, so that composite resources can stay on an earlier one.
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
            description: The Composition's spec at the time, and the revision's number.
            properties:
              compositeTypeRef:
                description: The kind of composite resource, at its XRD's referenceable
                  version. It cannot be changed.
                properties:
                  apiVersion:
                    description: The group and version, such as example.org/v1.
                    type: string
                  kind:
                    description: The kind, such as Database.
                    type: string
                required:
                - apiVersion
                - kind
                type: object
                x-kubernetes-validations:
                - message: compositeTypeRef is immutable
                  rule: self == oldSelf
              mode:
                description: |-
                  Pipeline runs the steps in pipeline. Resources, the older way, patches the templates in resources.
                  Without a mode, it is Resources if there are resources, and otherwise Pipeline.
                enum:
                - Pipeline
                - Resources
                type: string
              patchSets:
                description: 'For mode Resources: named lists of patches that templates
                  share.'
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              pipeline:
                description: The steps, run in order. Each is given what the one before
                  it returned.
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
                type: array
                x-kubernetes-list-map-keys:
                - step
                x-kubernetes-list-type: map
              publishConnectionDetailsWithStoreConfigRef:
                description: |-
                  External secret stores are not supported. Only the name "default", which manifests exported
                  from Crossplane 1 carry, is accepted, and it has no effect.
                properties:
                  name:
                    description: The object's name.
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: 'external secret stores are not supported: remove publishConnectionDetailsWithStoreConfigRef
                    and use writeConnectionSecretsToNamespace'
                  rule: self.name == 'default'
              resources:
                description: 'For mode Resources: the templates, each with a name,
                  base, patches, connectionDetails and readinessChecks.'
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              revision:
                description: |-
                  The highest number is the Composition's present state. When a Composition returns to an earlier
                  state, that state's revision gets the next number.
                format: int64
                type: integer
              writeConnectionSecretsToNamespace:
                description: The namespace for the connection Secrets of LegacyCluster
                  composite resources that name none.
                type: string
            required:
            - compositeTypeRef
            - revision
            type: object
            x-kubernetes-validations:
            - fieldPath: .pipeline
              message: a pipeline needs at least one step
              rule: '(has(self.mode) ? self.mode == ''Resources'' : has(self.resources)
                && size(self.resources) > 0) || has(self.pipeline) && size(self.pipeline)
                > 0'
            - fieldPath: .resources
              message: mode Resources needs at least one resource; for a pipeline,
                set mode to Pipeline
              rule: '!has(self.mode) || self.mode != ''Resources'' || has(self.resources)
                && size(self.resources) > 0'
          status:
            default:
              observedGeneration: -1
            description: Whether the pipeline can run.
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
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: A CompositionRevision is a Composition as it once was. This version
          is the same as v1.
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
            description: The Composition's spec at the time, and the revision's number.
            properties:
              compositeTypeRef:
                description: The kind of composite resource, at its XRD's referenceable
                  version. It cannot be changed.
                properties:
                  apiVersion:
                    description: The group and version, such as example.org/v1.
                    type: string
                  kind:
                    description: The kind, such as Database.
                    type: string
                required:
                - apiVersion
                - kind
                type: object
                x-kubernetes-validations:
                - message: compositeTypeRef is immutable
                  rule: self == oldSelf
              mode:
                description: |-
                  Pipeline runs the steps in pipeline. Resources, the older way, patches the templates in resources.
                  Without a mode, it is Resources if there are resources, and otherwise Pipeline.
                enum:
                - Pipeline
                - Resources
                type: string
              patchSets:
                description: 'For mode Resources: named lists of patches that templates
                  share.'
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              pipeline:
                description: The steps, run in order. Each is given what the one before
                  it returned.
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
                type: array
                x-kubernetes-list-map-keys:
                - step
                x-kubernetes-list-type: map
              publishConnectionDetailsWithStoreConfigRef:
                description: |-
                  External secret stores are not supported. Only the name "default", which manifests exported
                  from Crossplane 1 carry, is accepted, and it has no effect.
                properties:
                  name:
                    description: The object's name.
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: 'external secret stores are not supported: remove publishConnectionDetailsWithStoreConfigRef
                    and use writeConnectionSecretsToNamespace'
                  rule: self.name == 'default'
              resources:
                description: 'For mode Resources: the templates, each with a name,
                  base, patches, connectionDetails and readinessChecks.'
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              revision:
                description: |-
                  The highest number is the Composition's present state. When a Composition returns to an earlier
                  state, that state's revision gets the next number.
                format: int64
                type: integer
              writeConnectionSecretsToNamespace:
                description: The namespace for the connection Secrets of LegacyCluster
                  composite resources that name none.
                type: string
            required:
            - compositeTypeRef
            - revision
            type: object
            x-kubernetes-validations:
            - fieldPath: .pipeline
              message: a pipeline needs at least one step
              rule: '(has(self.mode) ? self.mode == ''Resources'' : has(self.resources)
                && size(self.resources) > 0) || has(self.pipeline) && size(self.pipeline)
                > 0'
            - fieldPath: .resources
              message: mode Resources needs at least one resource; for a pipeline,
                set mode to Pipeline
              rule: '!has(self.mode) || self.mode != ''Resources'' || has(self.resources)
                && size(self.resources) > 0'
          status:
            default:
              observedGeneration: -1
            description: Whether the pipeline can run.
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
    storage: false
    subresources:
      status: {}
