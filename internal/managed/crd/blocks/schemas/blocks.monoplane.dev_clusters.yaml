---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: clusters.blocks.monoplane.dev
spec:
  group: blocks.monoplane.dev
  names:
    kind: Cluster
    listKind: ClusterList
    plural: clusters
    singular: cluster
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Cluster has the blocks of cluster-scoped kinds.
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
            description: ClusterBlocks has one field a block.
            properties:
              configStatus:
                description: ConfigStatus tells how the config is used.
                properties:
                  conditions:
                    description: How the object is doing.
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
                          description: The metadata.generation that this condition
                            describes.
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
                    description: The metadata.generation that this status describes.
                    format: int64
                    type: integer
                  users:
                    description: How many managed resources use the config.
                    format: int64
                    type: integer
                type: object
              credentials:
                description: Credentials say how a provider signs in. A namespaced
                  config may use only None and Secret.
                properties:
                  env:
                    description: For the source Environment.
                    properties:
                      name:
                        description: The variable's name.
                        type: string
                    required:
                    - name
                    type: object
                  fs:
                    description: For the source Filesystem.
                    properties:
                      path:
                        description: The file's path.
                        type: string
                    required:
                    - path
                    type: object
                  secretRef:
                    description: For the source Secret.
                    properties:
                      key:
                        description: The key in the Secret's data.
                        type: string
                      name:
                        description: The Secret's name.
                        type: string
                      namespace:
                        description: The Secret's namespace.
                        type: string
                    required:
                    - key
                    - name
                    - namespace
                    type: object
                  source:
                    description: A CredentialsSource is where a provider's credentials
                      come from.
                    enum:
                    - None
                    - Secret
                    - InjectedIdentity
                    - Environment
                    - Filesystem
                    type: string
                required:
                - source
                type: object
              managed:
                description: ClusterManaged is the shared part of a cluster-scoped
                  managed resource's spec.
                properties:
                  deletionPolicy:
                    default: Delete
                    description: A DeletionPolicy says whether the external resource
                      goes with its object (Delete) or stays (Orphan).
                    enum:
                    - Orphan
                    - Delete
                    type: string
                  managementPolicies:
                    default:
                    - '*'
                    description: What may be done to the external resource. [Observe]
                      only reads it, and [] pauses.
                    items:
                      description: An Action is something that may be done to an external
                        resource. "*" stands for all.
                      enum:
                      - Observe
                      - Create
                      - Update
                      - Delete
                      - LateInitialize
                      - '*'
                      type: string
                    type: array
                  providerConfigRef:
                    default:
                      name: default
                    description: The ProviderConfig that says where the external resource
                      is, and how to sign in.
                    properties:
                      name:
                        description: The object's name.
                        type: string
                      policy:
                        description: A Policy says when a reference is looked up,
                          and whether it has to succeed.
                        properties:
                          resolution:
                            default: Required
                            description: Required waits until the lookup succeeds.
                              Optional goes on without the value.
                            enum:
                            - Required
                            - Optional
                            type: string
                          resolve:
                            description: IfNotPresent, the default, looks it up only
                              while the field has no value. Always keeps following
                              it.
                            enum:
                            - Always
                            - IfNotPresent
                            type: string
                        type: object
                    required:
                    - name
                    type: object
                  writeConnectionSecretToRef:
                    description: The Secret to write the resource's connection details
                      to.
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
                type: object
              managedStatus:
                default:
                  observedGeneration: -1
                description: ManagedStatus is what was last found.
                properties:
                  conditions:
                    description: How the object is doing.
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
                          description: The metadata.generation that this condition
                            describes.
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
                    description: The last value of the crossplane.io/reconcile-requested-at
                      annotation that was acted on.
                    type: string
                  observedGeneration:
                    description: The metadata.generation that this status describes.
                    format: int64
                    type: integer
                type: object
              reference:
                description: A Reference names another object.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  policy:
                    description: A Policy says when a reference is looked up, and
                      whether it has to succeed.
                    properties:
                      resolution:
                        default: Required
                        description: Required waits until the lookup succeeds. Optional
                          goes on without the value.
                        enum:
                        - Required
                        - Optional
                        type: string
                      resolve:
                        description: IfNotPresent, the default, looks it up only while
                          the field has no value. Always keeps following it.
                        enum:
                        - Always
                        - IfNotPresent
                        type: string
                    type: object
                required:
                - name
                type: object
              secret:
                description: A SecretReference names a Secret in any namespace.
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
              secretKey:
                description: A SecretKey names one value of a Secret in any namespace.
                properties:
                  key:
                    description: The key in the Secret's data.
                    type: string
                  name:
                    description: The Secret's name.
                    type: string
                  namespace:
                    description: The Secret's namespace.
                    type: string
                required:
                - key
                - name
                - namespace
                type: object
              selector:
                description: A Selector finds another object by its labels.
                properties:
                  matchControllerRef:
                    description: Consider only objects composed by the same composite
                      resource as this one.
                    type: boolean
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: The labels that the object must have.
                    type: object
                  policy:
                    description: A Policy says when a reference is looked up, and
                      whether it has to succeed.
                    properties:
                      resolution:
                        default: Required
                        description: Required waits until the lookup succeeds. Optional
                          goes on without the value.
                        enum:
                        - Required
                        - Optional
                        type: string
                      resolve:
                        description: IfNotPresent, the default, looks it up only while
                          the field has no value. Always keeps following it.
                        enum:
                        - Always
                        - IfNotPresent
                        type: string
                    type: object
                type: object
              usage:
                description: Usage records that a managed resource uses a config,
                  which cannot be deleted until it stops.
                properties:
                  providerConfigRef:
                    description: The config that is used.
                    properties:
                      kind:
                        type: string
                      name:
                        type: string
                    required:
                    - name
                    type: object
                  resourceRef:
                    description: The managed resource that uses it.
                    properties:
                      apiVersion:
                        type: string
                      kind:
                        type: string
                      name:
                        type: string
                      uid:
                        type: string
                    required:
                    - apiVersion
                    - kind
                    - name
                    type: object
                required:
                - providerConfigRef
                - resourceRef
                type: object
              valuesFrom:
                description: Fields of forProvider to take from other managed resources.
                items:
                  description: A ValueFrom fills a field of spec.forProvider from
                    another managed resource of the same scope and namespace.
                  properties:
                    apiVersion:
                      description: The other resource's API version.
                      type: string
                    fieldPath:
                      description: The path of the value in it, such as "status.atProvider.id".
                        The default is its external name.
                      type: string
                    kind:
                      description: The other resource's kind.
                      type: string
                    name:
                      description: The other resource's name.
                      type: string
                    toField:
                      description: The path of the field to fill, below spec.forProvider,
                        such as "owner" or "rule[0].target".
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  - toField
                  type: object
                type: array
            required:
            - configStatus
            - credentials
            - managed
            - managedStatus
            - reference
            - secret
            - secretKey
            - selector
            - usage
            - valuesFrom
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
