---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: configurations.pkg.crossplane.io
spec:
  group: pkg.crossplane.io
  names:
    categories:
    - crossplane
    - pkg
    kind: Configuration
    listKind: ConfigurationList
    plural: configurations
    singular: configuration
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Installed')].status
      name: INSTALLED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Healthy')].status
      name: HEALTHY
      type: string
    - jsonPath: .spec.package
      name: PACKAGE
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: A Configuration installs XRDs, Compositions and the packages
          that they need.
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
            description: Which package to install.
            properties:
              commonAnnotations:
                additionalProperties:
                  type: string
                description: Annotations for the objects that the package brings.
                type: object
              commonLabels:
                additionalProperties:
                  type: string
                description: Labels for the objects that the package brings.
                type: object
              ignoreCrossplaneConstraints:
                default: false
                description: Install the package even if it asks for another version
                  of Crossplane.
                type: boolean
              package:
                description: The package's OCI reference, with a tag or digest.
                type: string
              packagePullPolicy:
                default: IfNotPresent
                description: When to pull the package.
                enum:
                - IfNotPresent
                - Always
                - Never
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
              revisionActivationPolicy:
                default: Automatic
                description: Whether a new revision takes over by itself.
                enum:
                - Automatic
                - Manual
                type: string
              revisionHistoryLimit:
                default: 1
                description: How many inactive revisions to keep; 0 keeps all.
                format: int64
                type: integer
              skipDependencyResolution:
                default: false
                description: Leave the package's dependencies for someone else to
                  install.
                type: boolean
            type: object
            x-kubernetes-validations:
            - message: spec.package is required, as in registry.example.org/team/platform:v1.0.0
              rule: has(self.__package__) && size(self.__package__) > 0
          status:
            default:
              observedGeneration: -1
            description: What is installed, and whether it is well.
            properties:
              activeRevision:
                description: The name of the revision in use. It is an earlier one
                  while the current one is refused, or awaits activation.
                type: string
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
              currentIdentifier:
                description: The value of spec.package that this status describes.
                type: string
              currentRevision:
                description: The name of the revision that spec.package stands for,
                  if the package was pulled.
                type: string
              observedGeneration:
                description: The metadata.generation that this status describes. It
                  is -1 until the controller has reported.
                format: int64
                type: integer
              resolvedPackage:
                description: The reference that was pulled, if one was.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
