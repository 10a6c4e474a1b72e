---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: objects.kubernetes.crossplane.io
spec:
  group: kubernetes.crossplane.io
  names:
    kind: Object
    listKind: ObjectList
    plural: objects
    singular: object
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.forProvider.manifest.kind
      name: KIND
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An Object is any object of a Kubernetes cluster.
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
            description: ObjectSpec is what is asked for.
            properties:
              connectionDetails:
                description: ConnectionDetails fill the connection Secret from the
                  cluster's objects.
                items:
                  description: A ConnectionDetail is one field of one of the cluster's
                    objects. A Secret's data is decoded.
                  properties:
                    apiVersion:
                      type: string
                    fieldPath:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    toConnectionSecretKey:
                      description: ToConnectionSecretKey is the key to put it under.
                      type: string
                  required:
                  - apiVersion
                  - fieldPath
                  - kind
                  - name
                  - toConnectionSecretKey
                  type: object
                type: array
              forProvider:
                description: ObjectParameters describe the object.
                properties:
                  deletionPropagationPolicy:
                    description: DeletionPropagationPolicy says what becomes of the
                      objects that it owns. The default is Background.
                    enum:
                    - Orphan
                    - Background
                    - Foreground
                    type: string
                  manifest:
                    description: Manifest is the object as it would be applied. Its
                      name and namespace default to the Object's.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                required:
                - manifest
                type: object
              managementPolicy:
                description: ManagementPolicy is refused. Write managementPolicies.
                type: string
                x-kubernetes-validations:
                - message: 'managementPolicy is not supported: write managementPolicies'
                  rule: "false"
              readiness:
                description: Readiness says when the object counts as ready.
                properties:
                  celQuery:
                    description: CelQuery is an expression about the variable object.
                    type: string
                  policy:
                    description: |-
                      Policy asks that the object exists (SuccessfulCreate, the default), that its Ready condition is true
                      (DeriveFromObject), that it has conditions and all are true (AllTrue), or that celQuery holds.
                    enum:
                    - SuccessfulCreate
                    - DeriveFromObject
                    - AllTrue
                    - DeriveFromCelQuery
                    type: string
                type: object
              references:
                description: References name objects of the control plane to wait
                  for, or to take values from.
                items:
                  description: A Reference has dependsOn or patchesFrom. Either way,
                    what it names is kept until this Object is deleted.
                  properties:
                    dependsOn:
                      description: DependsOn is an object that must exist first.
                      properties:
                        apiVersion:
                          type: string
                        kind:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                      required:
                      - name
                      type: object
                    patchesFrom:
                      description: PatchesFrom is a value to put in the manifest.
                      properties:
                        apiVersion:
                          type: string
                        fieldPath:
                          type: string
                        kind:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                      required:
                      - fieldPath
                      - name
                      type: object
                    toFieldPath:
                      description: ToFieldPath is where in the manifest. The default
                        is the path that it is read from.
                      type: string
                  type: object
                type: array
              watch:
                description: Watch notices a change to the object at once, and not
                  at the next poll.
                type: boolean
            required:
            - forProvider
            type: object
          status:
            description: ObjectStatus is what was found.
            properties:
              atProvider:
                description: ObjectObservation is the object as the cluster has it.
                properties:
                  manifest:
                    description: Manifest lacks a Secret's data, and whatever was
                      patched in from a Secret.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
