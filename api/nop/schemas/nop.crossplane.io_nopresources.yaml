---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: nopresources.nop.crossplane.io
spec:
  group: nop.crossplane.io
  names:
    kind: NopResource
    listKind: NopResourceList
    plural: nopresources
    singular: nopresource
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A NopResource stands for nothing outside, and reports what it
          is told to. It is for trying out Compositions.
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
            description: NopResourceSpec is what is asked for.
            properties:
              forProvider:
                description: NopResourceParameters say what to report.
                properties:
                  conditionAfter:
                    description: ConditionAfter sets conditions as the object gets
                      older. Of each type, the latest that is due counts.
                    items:
                      description: A ConditionAfter is a condition, and when it is
                        due.
                      properties:
                        conditionReason:
                          type: string
                        conditionStatus:
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        conditionType:
                          description: ConditionType is such as Ready.
                          type: string
                        time:
                          description: Time is the object's age, such as 30s.
                          type: string
                      required:
                      - conditionStatus
                      - conditionType
                      - time
                      type: object
                    type: array
                  connectionDetails:
                    description: ConnectionDetails go into the connection Secret.
                    items:
                      description: A ConnectionDetail is one key of the connection
                        Secret.
                      properties:
                        name:
                          type: string
                        value:
                          type: string
                      required:
                      - name
                      - value
                      type: object
                    type: array
                  fields:
                    description: Fields is any object. It has no effect, and is there
                      to be patched.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
            required:
            - forProvider
            type: object
          status:
            description: NopResourceStatus is what was found.
            properties:
              atProvider:
                description: NopResourceObservation is what is reported beside the
                  conditions.
                properties:
                  fields:
                    description: Fields is any object. Whatever is written here stays.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
