---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: releases.helm.crossplane.io
spec:
  group: helm.crossplane.io
  names:
    kind: Release
    listKind: ReleaseList
    plural: releases
    singular: release
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.forProvider.chart.name
      name: CHART
      type: string
    - jsonPath: .status.atProvider.version
      name: VERSION
      type: string
    - jsonPath: .status.atProvider.state
      name: STATE
      type: string
    - jsonPath: .status.atProvider.revision
      name: REVISION
      type: integer
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A Release is a chart that is installed in a cluster. Its external
          name is the release's name.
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
            description: ReleaseSpec is what is asked for.
            properties:
              connectionDetails:
                description: ConnectionDetails fill the connection Secret from the
                  release's objects.
                items:
                  description: A ConnectionDetail is one field of one of the release's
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
                    skipPartOfReleaseCheck:
                      description: SkipPartOfReleaseCheck allows an object that the
                        release did not make.
                      type: boolean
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
                description: ReleaseParameters describe a release.
                properties:
                  chart:
                    description: A Chart is given by repository and name, or by URL.
                    properties:
                      digest:
                        description: Digest pins a chart in an OCI registry.
                        pattern: ^sha256:[a-f0-9]{64}$
                        type: string
                      name:
                        type: string
                      pullSecretRef:
                        description: PullSecretRef names a Secret with the keys username
                          and password.
                        properties:
                          name:
                            type: string
                          namespace:
                            description: Namespace is needed by a cluster-scoped Release.
                              A namespaced one reads only its own.
                            type: string
                        type: object
                      repository:
                        description: Repository starts with https://, http:// or oci://.
                        type: string
                      url:
                        description: URL is the address of the chart's archive, or
                          starts with oci://.
                        type: string
                      version:
                        description: Version is one version, or a range. Without it
                          the newest is installed, and written here.
                        type: string
                    type: object
                  insecureSkipTLSVerify:
                    description: InsecureSkipTLSVerify accepts any certificate from
                      where the chart is.
                    type: boolean
                  maxHistory:
                    description: MaxHistory is how many revisions are kept, or 0 for
                      all. The default is 20.
                    format: int32
                    minimum: 0
                    type: integer
                  namespace:
                    description: Namespace is where it is installed. A namespaced
                      Release defaults to its own.
                    type: string
                  patchesFrom:
                    description: PatchesFrom are files, by default under the key patch.yaml,
                      that list Kustomize patches under "patches".
                    items:
                      description: A ValueSource names a value in one of two ways.
                      properties:
                        configMapKeyRef:
                          description: A KeyRef is one key of an object.
                          properties:
                            key:
                              type: string
                            name:
                              type: string
                            namespace:
                              description: Namespace is needed by a cluster-scoped
                                Release. A namespaced one reads only its own.
                              type: string
                            optional:
                              description: Optional goes on without a value that is
                                not there.
                              type: boolean
                          type: object
                        secretKeyRef:
                          description: A KeyRef is one key of an object.
                          properties:
                            key:
                              type: string
                            name:
                              type: string
                            namespace:
                              description: Namespace is needed by a cluster-scoped
                                Release. A namespaced one reads only its own.
                              type: string
                            optional:
                              description: Optional goes on without a value that is
                                not there.
                              type: boolean
                          type: object
                      type: object
                    type: array
                  plainHTTP:
                    description: PlainHTTP reaches an OCI registry without TLS.
                    type: boolean
                  set:
                    description: Set overrides single values.
                    items:
                      description: A Setting is one value, as for --set.
                      properties:
                        name:
                          type: string
                        value:
                          type: string
                        valueFrom:
                          description: A ValueSource names a value in one of two ways.
                          properties:
                            configMapKeyRef:
                              description: A KeyRef is one key of an object.
                              properties:
                                key:
                                  type: string
                                name:
                                  type: string
                                namespace:
                                  description: Namespace is needed by a cluster-scoped
                                    Release. A namespaced one reads only its own.
                                  type: string
                                optional:
                                  description: Optional goes on without a value that
                                    is not there.
                                  type: boolean
                              type: object
                            secretKeyRef:
                              description: A KeyRef is one key of an object.
                              properties:
                                key:
                                  type: string
                                name:
                                  type: string
                                namespace:
                                  description: Namespace is needed by a cluster-scoped
                                    Release. A namespaced one reads only its own.
                                  type: string
                                optional:
                                  description: Optional goes on without a value that
                                    is not there.
                                  type: boolean
                              type: object
                          type: object
                      required:
                      - name
                      type: object
                    type: array
                  skipCRDs:
                    description: SkipCRDs leaves out the chart's folder crds.
                    type: boolean
                  skipCreateNamespace:
                    description: SkipCreateNamespace leaves it to somebody else to
                      create that.
                    type: boolean
                  ssaForceConflicts:
                    description: SSAForceConflicts overrules other managers of the
                      fields that the chart sets.
                    type: boolean
                  takeOwnership:
                    description: TakeOwnership takes over objects that exist already,
                      in the first install or upgrade.
                    type: boolean
                  values:
                    description: Values override those.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  valuesFrom:
                    description: ValuesFrom are files of values, by default under
                      the key values.yaml. Each overrides those before it.
                    items:
                      description: A ValueSource names a value in one of two ways.
                      properties:
                        configMapKeyRef:
                          description: A KeyRef is one key of an object.
                          properties:
                            key:
                              type: string
                            name:
                              type: string
                            namespace:
                              description: Namespace is needed by a cluster-scoped
                                Release. A namespaced one reads only its own.
                              type: string
                            optional:
                              description: Optional goes on without a value that is
                                not there.
                              type: boolean
                          type: object
                        secretKeyRef:
                          description: A KeyRef is one key of an object.
                          properties:
                            key:
                              type: string
                            name:
                              type: string
                            namespace:
                              description: Namespace is needed by a cluster-scoped
                                Release. A namespaced one reads only its own.
                              type: string
                            optional:
                              description: Optional goes on without a value that is
                                not there.
                              type: boolean
                          type: object
                      type: object
                    type: array
                  wait:
                    description: Wait counts an install or upgrade as done only once
                      its objects are ready.
                    type: boolean
                  waitTimeout:
                    description: WaitTimeout bounds that wait, and the one for hooks.
                      The default is 5m.
                    type: string
                required:
                - chart
                type: object
              rollbackLimit:
                description: |-
                  RollbackLimit is how many times a failed install or upgrade is tried again, each time after a rollback
                  if there is a revision to go back to. Without it, a failed release waits for a change to the spec.
                format: int32
                minimum: 0
                type: integer
            required:
            - forProvider
            type: object
          status:
            description: ReleaseStatus is what was found.
            properties:
              atProvider:
                description: ReleaseObservation is the newest revision.
                properties:
                  digest:
                    description: Digest is the one that the chart was pinned to.
                    type: string
                  ownershipTaken:
                    description: OwnershipTaken is set once takeOwnership has had
                      its effect.
                    type: boolean
                  releaseDescription:
                    type: string
                  revision:
                    type: integer
                  state:
                    description: State is such as deployed, failed or pending-upgrade.
                    type: string
                  version:
                    description: Version is the chart's.
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
