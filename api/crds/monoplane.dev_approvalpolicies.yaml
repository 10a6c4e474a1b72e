---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: approvalpolicies.monoplane.dev
spec:
  group: monoplane.dev
  names:
    kind: ApprovalPolicy
    listKind: ApprovalPolicyList
    plural: approvalpolicies
    singular: approvalpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: READY
      type: string
    - jsonPath: .spec.actions
      name: ACTIONS
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An ApprovalPolicy makes some changes to some resources wait until
          a person approves them.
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
            description: Which changes wait. A resource must match each of kinds,
              namespaces and selector that is set.
            properties:
              actions:
                description: The actions that wait. A replacement does all that the
                  others do, so any of them holds it too.
                items:
                  description: An Action is what a change does to a resource.
                  enum:
                  - create
                  - update
                  - replace
                  - delete
                  type: string
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              kinds:
                description: The kinds of resource. The default is every kind of managed
                  resource.
                items:
                  description: A KindPattern names one kind of any sort or, with a
                    * for any text, several kinds of managed resource.
                  properties:
                    group:
                      description: The API group, without a version, as in "rds.aws.m.upbound.io"
                        or "*.upbound.io". It is "" for Kubernetes' core group.
                      maxLength: 253
                      pattern: ^[-a-z0-9.*]*$
                      type: string
                      x-kubernetes-validations:
                      - message: 'approvals themselves depend on the kinds of this
                          group: limit who may write them by RBAC'
                        rule: '!(self in [''monoplane.dev'', ''admissionregistration.k8s.io'',
                          ''apiextensions.k8s.io'', ''coordination.k8s.io''])'
                    kind:
                      description: The kind, as in "Instance" or "*".
                      maxLength: 63
                      pattern: ^[A-Za-z0-9*]+$
                      type: string
                  required:
                  - group
                  - kind
                  type: object
                maxItems: 100
                type: array
              namespaces:
                description: The namespaces that the resources, or their claims, are
                  in. The default is any, or none.
                items:
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  type: string
                maxItems: 1000
                type: array
              selector:
                description: The resources' labels. Taking a label off a resource
                  does not free it.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
            required:
            - actions
            type: object
          status:
            default:
              observedGeneration: -1
            description: Whether the policy is in force.
            properties:
              conditions:
                description: Ready is true once the policy is in force and each of
                  its kinds is served.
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
