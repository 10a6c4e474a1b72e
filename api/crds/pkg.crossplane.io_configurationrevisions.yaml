---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: configurationrevisions.pkg.crossplane.io
spec:
  group: pkg.crossplane.io
  names:
    categories:
    - crossplane
    - pkgrev
    kind: ConfigurationRevision
    listKind: ConfigurationRevisionList
    plural: configurationrevisions
    singular: configurationrevision
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='RevisionHealthy')].status
      name: HEALTHY
      type: string
    - jsonPath: .spec.image
      name: IMAGE
      type: string
    - jsonPath: .spec.desiredState
      name: STATE
      type: string
    - jsonPath: .spec.revision
      name: REVISION
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: A ConfigurationRevision is one image of a Configuration. The
          plane makes these.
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
            description: Which image this is, and whether it is in use.
            properties:
              commonAnnotations:
                additionalProperties:
                  type: string
                description: Annotations for the objects that the image brings.
                type: object
              commonLabels:
                additionalProperties:
                  type: string
                description: Labels for the objects that the image brings.
                type: object
              desiredState:
                description: Active or Inactive. Set it yourself where the package's
                  revisionActivationPolicy is Manual.
                type: string
              ignoreCrossplaneConstraints:
                default: false
                description: Accept the image even if it asks for another version
                  of Crossplane.
                type: boolean
              image:
                description: The OCI reference, as the package wrote it.
                type: string
              packagePullPolicy:
                default: IfNotPresent
                description: When to pull the image.
                type: string
              packagePullSecrets:
                description: Secrets in the plane's namespace that hold credentials
                  for the registry.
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
              revision:
                description: The revision's place in the package's history. The highest
                  is the one last asked for.
                format: int64
                type: integer
              skipDependencyResolution:
                default: false
                description: Leave the image's dependencies for someone else to install.
                type: boolean
            required:
            - desiredState
            - image
            - revision
            type: object
          status:
            default:
              observedGeneration: -1
            description: What the image holds, and whether it is well.
            properties:
              appliedImageConfigRefs:
                description: The ImageConfigs that had a say in the pull.
                items:
                  description: An ImageConfigReference says that an ImageConfig was
                    used.
                  properties:
                    name:
                      description: The ImageConfig's name.
                      type: string
                    reason:
                      description: What it was used for.
                      type: string
                  required:
                  - name
                  - reason
                  type: object
                type: array
              capabilities:
                description: What the package says it can do.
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
              dependencies:
                description: The packages that it names as dependencies.
                items:
                  description: A RevisionDependency is a package that a revision needs.
                  properties:
                    kind:
                      description: Provider, Configuration or Function.
                      type: string
                    package:
                      description: The registry and repository.
                      type: string
                    version:
                      description: A range of versions, or a digest.
                      type: string
                  required:
                  - kind
                  - package
                  - version
                  type: object
                type: array
              digest:
                description: The digest of the image. It is set only while the image
                  is accepted, its signature included, and so may be run.
                type: string
              foundDependencies:
                description: How many packages it needs, directly or not.
                format: int64
                type: integer
              installedDependencies:
                description: How many of those are installed.
                format: int64
                type: integer
              invalidDependencies:
                description: How many of those are at a version that does not fit.
                format: int64
                type: integer
              objectRefs:
                description: The objects that the revision brought.
                items:
                  description: An ObjectReference names a cluster-scoped object.
                  properties:
                    apiVersion:
                      description: The group and version, such as example.org/v1.
                      type: string
                    kind:
                      description: The kind, such as Database.
                      type: string
                    name:
                      description: The object's name.
                      type: string
                    uid:
                      description: The object's UID.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                type: array
              observedGeneration:
                description: The metadata.generation that this status describes. It
                  is -1 until the controller has reported.
                format: int64
                type: integer
              resolvedImage:
                description: The reference that is pulled, after an ImageConfig's
                  rewrite.
                type: string
              runtimeImage:
                description: The image to run, where the package names one other than
                  its own.
                type: string
              verifiedWith:
                description: A hash of the verification settings that the image has
                  passed.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
