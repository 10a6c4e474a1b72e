---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: observedobjectcollections.kubernetes.crossplane.io
spec:
  group: kubernetes.crossplane.io
  names:
    kind: ObservedObjectCollection
    listKind: ObservedObjectCollectionList
    plural: observedobjectcollections
    singular: observedobjectcollection
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.observeObjects.kind
      name: KIND
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An ObservedObjectCollection keeps an Object that only observes
          for each of a cluster's objects that match a selector.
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
            description: CollectionSpec is what to observe.
            properties:
              objectTemplate:
                description: ObjectTemplate is added to each Object.
                properties:
                  metadata:
                    description: TemplateMetadata is their labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                type: object
              observeObjects:
                description: Criteria pick objects of one kind.
                properties:
                  apiVersion:
                    minLength: 1
                    type: string
                  kind:
                    minLength: 1
                    type: string
                  namespace:
                    description: Namespace is the one to look in. The default is all.
                    type: string
                  selector:
                    description: |-
                      A label selector is a label query over a set of resources. The result of matchLabels and
                      matchExpressions are ANDed. An empty label selector matches all objects. A null
                      label selector matches no objects.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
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
                - apiVersion
                - kind
                - selector
                type: object
            required:
            - observeObjects
            type: object
          status:
            description: CollectionStatus says how to find the Objects.
            properties:
              membershipLabel:
                additionalProperties:
                  type: string
                description: MembershipLabel is on each of them.
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
