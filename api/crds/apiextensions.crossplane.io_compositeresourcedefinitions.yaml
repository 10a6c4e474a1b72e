---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: compositeresourcedefinitions.apiextensions.crossplane.io
spec:
  group: apiextensions.crossplane.io
  names:
    categories:
    - crossplane
    kind: CompositeResourceDefinition
    listKind: CompositeResourceDefinitionList
    plural: compositeresourcedefinitions
    shortNames:
    - xrd
    - xrds
    singular: compositeresourcedefinition
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Established')].status
      name: ESTABLISHED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Offered')].status
      name: OFFERED
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          A CompositeResourceDefinition (XRD) adds a kind to the API. Objects of that kind are composite
          resources (XRs), and a Composition says what each one is made of.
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
            description: The kind to serve.
            properties:
              claimNames:
                description: |-
                  What the claims are called: a second, namespaced kind through which tenants ask for a composite
                  resource. It can be added later, but not changed or removed.
                properties:
                  categories:
                    description: |-
                      categories is a list of grouped resources this custom resource belongs to (e.g. 'all').
                      This is published in API discovery documents, and used by clients to support invocations like
                      `kubectl get all`.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  kind:
                    description: |-
                      kind is the serialized kind of the resource. It is normally CamelCase and singular.
                      Custom resource instances will use this value as the `kind` attribute in API calls.
                    type: string
                  listKind:
                    description: listKind is the serialized kind of the list for this
                      resource. Defaults to "`kind`List".
                    type: string
                  plural:
                    description: |-
                      plural is the plural name of the resource to serve.
                      The custom resources are served under `/apis/<group>/<version>/.../<plural>`.
                      Must match the name of the CustomResourceDefinition (in the form `<names.plural>.<group>`).
                      Must be all lowercase.
                    type: string
                  shortNames:
                    description: |-
                      shortNames are short names for the resource, exposed in API discovery documents,
                      and used by clients to support invocations like `kubectl get <shortname>`.
                      It must be all lowercase.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  singular:
                    description: singular is the singular name of the resource. It
                      must be all lowercase. Defaults to lowercased `kind`.
                    type: string
                required:
                - kind
                - plural
                type: object
                x-kubernetes-validations:
                - message: claimNames is immutable once set
                  rule: self == oldSelf
              connectionSecretKeys:
                description: The only keys that may reach a composite resource's connection
                  Secret. Empty lets all through.
                items:
                  type: string
                type: array
              conversion:
                description: How objects are converted between versions. By default
                  only their apiVersion changes.
                properties:
                  strategy:
                    description: |-
                      strategy specifies how custom resources are converted between versions. Allowed values are:
                      - `"None"`: The converter only change the apiVersion and would not touch any other field in the custom resource.
                      - `"Webhook"`: API Server will call to an external webhook to do the conversion. Additional information
                        is needed for this option. This requires spec.preserveUnknownFields to be false, and spec.conversion.webhook to be set.
                    type: string
                  webhook:
                    description: webhook describes how to call the conversion webhook.
                      Required when `strategy` is set to `"Webhook"`.
                    properties:
                      clientConfig:
                        description: clientConfig is the instructions for how to call
                          the webhook if strategy is `Webhook`.
                        properties:
                          caBundle:
                            description: |-
                              caBundle is a PEM encoded CA bundle which will be used to validate the webhook's server certificate.
                              If unspecified, system trust roots on the apiserver are used.
                            format: byte
                            type: string
                          service:
                            description: |-
                              service is a reference to the service for this webhook. Either
                              service or url must be specified.

                              If the webhook is running within the cluster, then you should use `service`.
                            properties:
                              name:
                                description: |-
                                  name is the name of the service.
                                  Required
                                type: string
                              namespace:
                                description: |-
                                  namespace is the namespace of the service.
                                  Required
                                type: string
                              path:
                                description: path is an optional URL path at which
                                  the webhook will be contacted.
                                type: string
                              port:
                                description: |-
                                  port is an optional service port at which the webhook will be contacted.
                                  `port` should be a valid port number (1-65535, inclusive).
                                  Defaults to 443 for backward compatibility.
                                format: int32
                                type: integer
                            required:
                            - name
                            - namespace
                            type: object
                          url:
                            description: |-
                              url gives the location of the webhook, in standard URL form
                              (`scheme://host:port/path`). Exactly one of `url` or `service`
                              must be specified.

                              The `host` should not refer to a service running in the cluster; use
                              the `service` field instead. The host might be resolved via external
                              DNS in some apiservers (e.g., `kube-apiserver` cannot resolve
                              in-cluster DNS as that would be a layering violation). `host` may
                              also be an IP address.

                              Please note that using `localhost` or `127.0.0.1` as a `host` is
                              risky unless you take great care to run this webhook on all hosts
                              which run an apiserver which might need to make calls to this
                              webhook. Such installs are likely to be non-portable, i.e., not easy
                              to turn up in a new cluster.

                              The scheme must be "https"; the URL must begin with "https://".

                              A path is optional, and if present may be any string permissible in
                              a URL. You may use the path to pass an arbitrary string to the
                              webhook, for example, a cluster identifier.

                              Attempting to use a user or basic auth e.g. "user:password@" is not
                              allowed. Fragments ("#...") and query parameters ("?...") are not
                              allowed, either.
                            type: string
                        type: object
                      conversionReviewVersions:
                        description: |-
                          conversionReviewVersions is an ordered list of preferred `ConversionReview`
                          versions the Webhook expects. The API server will use the first version in
                          the list which it supports. If none of the versions specified in this list
                          are supported by API server, conversion will fail for the custom resource.
                          If a persisted Webhook configuration specifies allowed versions and does not
                          include any versions known to the API Server, calls to the webhook will fail.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - conversionReviewVersions
                    type: object
                required:
                - strategy
                type: object
              defaultCompositeDeletePolicy:
                default: Background
                description: The compositeDeletePolicy of claims that set none.
                enum:
                - Background
                - Foreground
                type: string
              defaultCompositionRef:
                description: The Composition of composite resources that neither name
                  nor select one.
                properties:
                  name:
                    description: The object's name.
                    type: string
                required:
                - name
                type: object
              defaultCompositionRevisionSelector:
                description: The compositionRevisionSelector of composite resources
                  that set none.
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
              defaultCompositionUpdatePolicy:
                default: Automatic
                description: The compositionUpdatePolicy of composite resources that
                  set none.
                enum:
                - Automatic
                - Manual
                type: string
              enforcedCompositionRef:
                description: The Composition of every composite resource, whatever
                  it asks for. Its name cannot be changed.
                properties:
                  name:
                    description: The object's name.
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: the enforced Composition is immutable
                  rule: self == oldSelf
              group:
                description: |-
                  The API group, such as example.org. The XRD's own name must be <names.plural>.<group>.
                  It cannot be changed.
                type: string
                x-kubernetes-validations:
                - message: the group is immutable
                  rule: self == oldSelf
              metadata:
                description: Labels and annotations for the generated CustomResourceDefinitions.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Set as they are. The XRD's own annotations are not
                      copied.
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    description: Added to the XRD's own labels.
                    type: object
                type: object
              names:
                description: What the composite resources are called. It cannot be
                  changed.
                properties:
                  categories:
                    description: |-
                      categories is a list of grouped resources this custom resource belongs to (e.g. 'all').
                      This is published in API discovery documents, and used by clients to support invocations like
                      `kubectl get all`.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  kind:
                    description: |-
                      kind is the serialized kind of the resource. It is normally CamelCase and singular.
                      Custom resource instances will use this value as the `kind` attribute in API calls.
                    type: string
                  listKind:
                    description: listKind is the serialized kind of the list for this
                      resource. Defaults to "`kind`List".
                    type: string
                  plural:
                    description: |-
                      plural is the plural name of the resource to serve.
                      The custom resources are served under `/apis/<group>/<version>/.../<plural>`.
                      Must match the name of the CustomResourceDefinition (in the form `<names.plural>.<group>`).
                      Must be all lowercase.
                    type: string
                  shortNames:
                    description: |-
                      shortNames are short names for the resource, exposed in API discovery documents,
                      and used by clients to support invocations like `kubectl get <shortname>`.
                      It must be all lowercase.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  singular:
                    description: singular is the singular name of the resource. It
                      must be all lowercase. Defaults to lowercased `kind`.
                    type: string
                required:
                - kind
                - plural
                type: object
                x-kubernetes-validations:
                - message: the names are immutable
                  rule: self == oldSelf
              scope:
                default: LegacyCluster
                description: |-
                  Where the composite resources live: Namespaced, Cluster, or LegacyCluster, which is outside
                  any namespace and alone has claims and connection Secrets. It cannot be changed.
                enum:
                - LegacyCluster
                - Namespaced
                - Cluster
                type: string
                x-kubernetes-validations:
                - message: the scope is immutable
                  rule: self == oldSelf
              versions:
                description: The versions of the kind. Exactly one is referenceable.
                items:
                  description: A DefinedVersion is one version of a kind.
                  properties:
                    additionalPrinterColumns:
                      description: Columns that kubectl get prints before the usual
                        ones.
                      items:
                        description: CustomResourceColumnDefinition specifies a column
                          for server side printing.
                        properties:
                          description:
                            description: description is a human readable description
                              of this column.
                            type: string
                          format:
                            description: |-
                              format is an optional OpenAPI type definition for this column. The 'name' format is applied
                              to the primary identifier column to assist in clients identifying column is the resource name.
                              See https://github.com/OAI/OpenAPI-Specification/blob/master/versions/2.0.md#data-types for details.
                            type: string
                          jsonPath:
                            description: |-
                              jsonPath is a simple JSON path (i.e. with array notation) which is evaluated against
                              each custom resource to produce the value for this column.
                            type: string
                          name:
                            description: name is a human readable name for the column.
                            type: string
                          priority:
                            description: |-
                              priority is an integer defining the relative importance of this column compared to others. Lower
                              numbers are considered higher priority. Columns that may be omitted in limited space scenarios
                              should be given a priority greater than 0.
                            format: int32
                            type: integer
                          type:
                            description: |-
                              type is an OpenAPI type definition for this column.
                              See https://github.com/OAI/OpenAPI-Specification/blob/master/versions/2.0.md#data-types for details.
                            type: string
                        required:
                        - jsonPath
                        - name
                        - type
                        type: object
                      type: array
                    deprecated:
                      description: Whether clients that use this version get a warning.
                      type: boolean
                    deprecationWarning:
                      description: Replaces the usual text of that warning.
                      maxLength: 256
                      type: string
                    name:
                      description: The version, such as v1alpha1.
                      type: string
                    referenceable:
                      description: Marks the version that is stored, and that Compositions
                        are written for. It must be served.
                      type: boolean
                    schema:
                      description: The fields of this version. Those that select a
                        Composition and report conditions are added.
                      properties:
                        openAPIV3Schema:
                          description: An OpenAPI v3 schema, as in a CustomResourceDefinition,
                            with the properties spec and status.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                    served:
                      description: Whether clients can use this version.
                      type: boolean
                    subresources:
                      description: Subresources to serve besides status.
                      properties:
                        scale:
                          description: Makes kubectl scale and autoscalers work on
                            the kind.
                          properties:
                            labelSelectorPath:
                              description: |-
                                labelSelectorPath defines the JSON path inside of a custom resource that corresponds to Scale `status.selector`.
                                Only JSON paths without the array notation are allowed.
                                Must be a JSON Path under `.status` or `.spec`.
                                Must be set to work with HorizontalPodAutoscaler.
                                The field pointed by this JSON path must be a string field (not a complex selector struct)
                                which contains a serialized label selector in string form.
                                More info: https://kubernetes.io/docs/tasks/access-kubernetes-api/custom-resources/custom-resource-definitions#scale-subresource
                                If there is no value under the given path in the custom resource, the `status.selector` value in the `/scale`
                                subresource will default to the empty string.
                              type: string
                            specReplicasPath:
                              description: |-
                                specReplicasPath defines the JSON path inside of a custom resource that corresponds to Scale `spec.replicas`.
                                Only JSON paths without the array notation are allowed.
                                Must be a JSON Path under `.spec`.
                                If there is no value under the given path in the custom resource, the `/scale` subresource will return an error on GET.
                              type: string
                            statusReplicasPath:
                              description: |-
                                statusReplicasPath defines the JSON path inside of a custom resource that corresponds to Scale `status.replicas`.
                                Only JSON paths without the array notation are allowed.
                                Must be a JSON Path under `.status`.
                                If there is no value under the given path in the custom resource, the `status.replicas` value in the `/scale` subresource
                                will default to 0.
                              type: string
                          required:
                          - specReplicasPath
                          - statusReplicasPath
                          type: object
                      type: object
                  required:
                  - name
                  - referenceable
                  - served
                  type: object
                type: array
            required:
            - group
            - names
            - versions
            type: object
            x-kubernetes-validations:
            - fieldPath: .claimNames
              message: claims need scope LegacyCluster
              rule: '!has(self.claimNames) || self.scope == ''LegacyCluster'''
            - fieldPath: .connectionSecretKeys
              message: connection Secrets need scope LegacyCluster; in the other scopes,
                compose a Secret
              rule: '!has(self.connectionSecretKeys) || self.scope == ''LegacyCluster'''
            - fieldPath: .claimNames
              message: claimNames is immutable once set
              rule: '!has(oldSelf.claimNames) || has(self.claimNames)'
          status:
            default:
              observedGeneration: -1
            description: Whether the kind is served.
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
              controllers:
                description: The kinds that are being reconciled.
                properties:
                  compositeResourceClaimType:
                    description: The claims' kind and version.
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
                  compositeResourceType:
                    description: The composite resources' kind and version.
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
                type: object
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
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Established')].status
      name: ESTABLISHED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Offered')].status
      name: OFFERED
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v2
    schema:
      openAPIV3Schema:
        description: |-
          A CompositeResourceDefinition (XRD) adds a kind to the API. Objects of that kind are composite
          resources (XRs), and a Composition says what each one is made of.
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
            description: The kind to serve.
            properties:
              claimNames:
                description: |-
                  What the claims are called: a second, namespaced kind through which tenants ask for a composite
                  resource. It can be added later, but not changed or removed.
                properties:
                  categories:
                    description: |-
                      categories is a list of grouped resources this custom resource belongs to (e.g. 'all').
                      This is published in API discovery documents, and used by clients to support invocations like
                      `kubectl get all`.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  kind:
                    description: |-
                      kind is the serialized kind of the resource. It is normally CamelCase and singular.
                      Custom resource instances will use this value as the `kind` attribute in API calls.
                    type: string
                  listKind:
                    description: listKind is the serialized kind of the list for this
                      resource. Defaults to "`kind`List".
                    type: string
                  plural:
                    description: |-
                      plural is the plural name of the resource to serve.
                      The custom resources are served under `/apis/<group>/<version>/.../<plural>`.
                      Must match the name of the CustomResourceDefinition (in the form `<names.plural>.<group>`).
                      Must be all lowercase.
                    type: string
                  shortNames:
                    description: |-
                      shortNames are short names for the resource, exposed in API discovery documents,
                      and used by clients to support invocations like `kubectl get <shortname>`.
                      It must be all lowercase.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  singular:
                    description: singular is the singular name of the resource. It
                      must be all lowercase. Defaults to lowercased `kind`.
                    type: string
                required:
                - kind
                - plural
                type: object
                x-kubernetes-validations:
                - message: claimNames is immutable once set
                  rule: self == oldSelf
              connectionSecretKeys:
                description: The only keys that may reach a composite resource's connection
                  Secret. Empty lets all through.
                items:
                  type: string
                type: array
              conversion:
                description: How objects are converted between versions. By default
                  only their apiVersion changes.
                properties:
                  strategy:
                    description: |-
                      strategy specifies how custom resources are converted between versions. Allowed values are:
                      - `"None"`: The converter only change the apiVersion and would not touch any other field in the custom resource.
                      - `"Webhook"`: API Server will call to an external webhook to do the conversion. Additional information
                        is needed for this option. This requires spec.preserveUnknownFields to be false, and spec.conversion.webhook to be set.
                    type: string
                  webhook:
                    description: webhook describes how to call the conversion webhook.
                      Required when `strategy` is set to `"Webhook"`.
                    properties:
                      clientConfig:
                        description: clientConfig is the instructions for how to call
                          the webhook if strategy is `Webhook`.
                        properties:
                          caBundle:
                            description: |-
                              caBundle is a PEM encoded CA bundle which will be used to validate the webhook's server certificate.
                              If unspecified, system trust roots on the apiserver are used.
                            format: byte
                            type: string
                          service:
                            description: |-
                              service is a reference to the service for this webhook. Either
                              service or url must be specified.

                              If the webhook is running within the cluster, then you should use `service`.
                            properties:
                              name:
                                description: |-
                                  name is the name of the service.
                                  Required
                                type: string
                              namespace:
                                description: |-
                                  namespace is the namespace of the service.
                                  Required
                                type: string
                              path:
                                description: path is an optional URL path at which
                                  the webhook will be contacted.
                                type: string
                              port:
                                description: |-
                                  port is an optional service port at which the webhook will be contacted.
                                  `port` should be a valid port number (1-65535, inclusive).
                                  Defaults to 443 for backward compatibility.
                                format: int32
                                type: integer
                            required:
                            - name
                            - namespace
                            type: object
                          url:
                            description: |-
                              url gives the location of the webhook, in standard URL form
                              (`scheme://host:port/path`). Exactly one of `url` or `service`
                              must be specified.

                              The `host` should not refer to a service running in the cluster; use
                              the `service` field instead. The host might be resolved via external
                              DNS in some apiservers (e.g., `kube-apiserver` cannot resolve
                              in-cluster DNS as that would be a layering violation). `host` may
                              also be an IP address.

                              Please note that using `localhost` or `127.0.0.1` as a `host` is
                              risky unless you take great care to run this webhook on all hosts
                              which run an apiserver which might need to make calls to this
                              webhook. Such installs are likely to be non-portable, i.e., not easy
                              to turn up in a new cluster.

                              The scheme must be "https"; the URL must begin with "https://".

                              A path is optional, and if present may be any string permissible in
                              a URL. You may use the path to pass an arbitrary string to the
                              webhook, for example, a cluster identifier.

                              Attempting to use a user or basic auth e.g. "user:password@" is not
                              allowed. Fragments ("#...") and query parameters ("?...") are not
                              allowed, either.
                            type: string
                        type: object
                      conversionReviewVersions:
                        description: |-
                          conversionReviewVersions is an ordered list of preferred `ConversionReview`
                          versions the Webhook expects. The API server will use the first version in
                          the list which it supports. If none of the versions specified in this list
                          are supported by API server, conversion will fail for the custom resource.
                          If a persisted Webhook configuration specifies allowed versions and does not
                          include any versions known to the API Server, calls to the webhook will fail.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - conversionReviewVersions
                    type: object
                required:
                - strategy
                type: object
              defaultCompositeDeletePolicy:
                default: Background
                description: The compositeDeletePolicy of claims that set none.
                enum:
                - Background
                - Foreground
                type: string
              defaultCompositionRef:
                description: The Composition of composite resources that neither name
                  nor select one.
                properties:
                  name:
                    description: The object's name.
                    type: string
                required:
                - name
                type: object
              defaultCompositionRevisionSelector:
                description: The compositionRevisionSelector of composite resources
                  that set none.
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
              defaultCompositionUpdatePolicy:
                default: Automatic
                description: The compositionUpdatePolicy of composite resources that
                  set none.
                enum:
                - Automatic
                - Manual
                type: string
              enforcedCompositionRef:
                description: The Composition of every composite resource, whatever
                  it asks for. Its name cannot be changed.
                properties:
                  name:
                    description: The object's name.
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: the enforced Composition is immutable
                  rule: self == oldSelf
              group:
                description: |-
                  The API group, such as example.org. The XRD's own name must be <names.plural>.<group>.
                  It cannot be changed.
                type: string
                x-kubernetes-validations:
                - message: the group is immutable
                  rule: self == oldSelf
              metadata:
                description: Labels and annotations for the generated CustomResourceDefinitions.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Set as they are. The XRD's own annotations are not
                      copied.
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    description: Added to the XRD's own labels.
                    type: object
                type: object
              names:
                description: What the composite resources are called. It cannot be
                  changed.
                properties:
                  categories:
                    description: |-
                      categories is a list of grouped resources this custom resource belongs to (e.g. 'all').
                      This is published in API discovery documents, and used by clients to support invocations like
                      `kubectl get all`.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  kind:
                    description: |-
                      kind is the serialized kind of the resource. It is normally CamelCase and singular.
                      Custom resource instances will use this value as the `kind` attribute in API calls.
                    type: string
                  listKind:
                    description: listKind is the serialized kind of the list for this
                      resource. Defaults to "`kind`List".
                    type: string
                  plural:
                    description: |-
                      plural is the plural name of the resource to serve.
                      The custom resources are served under `/apis/<group>/<version>/.../<plural>`.
                      Must match the name of the CustomResourceDefinition (in the form `<names.plural>.<group>`).
                      Must be all lowercase.
                    type: string
                  shortNames:
                    description: |-
                      shortNames are short names for the resource, exposed in API discovery documents,
                      and used by clients to support invocations like `kubectl get <shortname>`.
                      It must be all lowercase.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  singular:
                    description: singular is the singular name of the resource. It
                      must be all lowercase. Defaults to lowercased `kind`.
                    type: string
                required:
                - kind
                - plural
                type: object
                x-kubernetes-validations:
                - message: the names are immutable
                  rule: self == oldSelf
              scope:
                default: Namespaced
                description: |-
                  Where the composite resources live: Namespaced or Cluster. It cannot be changed.
                  An XRD that was created through v1 may show LegacyCluster, and can be edited here all the same.
                enum:
                - Namespaced
                - Cluster
                - LegacyCluster
                type: string
                x-kubernetes-validations:
                - message: the scope is immutable
                  rule: self == oldSelf
                - message: to create an XRD of scope LegacyCluster, use apiVersion
                    apiextensions.crossplane.io/v1
                  optionalOldSelf: true
                  rule: self != 'LegacyCluster' || oldSelf.hasValue()
              versions:
                description: The versions of the kind. Exactly one is referenceable.
                items:
                  description: A DefinedVersion is one version of a kind.
                  properties:
                    additionalPrinterColumns:
                      description: Columns that kubectl get prints before the usual
                        ones.
                      items:
                        description: CustomResourceColumnDefinition specifies a column
                          for server side printing.
                        properties:
                          description:
                            description: description is a human readable description
                              of this column.
                            type: string
                          format:
                            description: |-
                              format is an optional OpenAPI type definition for this column. The 'name' format is applied
                              to the primary identifier column to assist in clients identifying column is the resource name.
                              See https://github.com/OAI/OpenAPI-Specification/blob/master/versions/2.0.md#data-types for details.
                            type: string
                          jsonPath:
                            description: |-
                              jsonPath is a simple JSON path (i.e. with array notation) which is evaluated against
                              each custom resource to produce the value for this column.
                            type: string
                          name:
                            description: name is a human readable name for the column.
                            type: string
                          priority:
                            description: |-
                              priority is an integer defining the relative importance of this column compared to others. Lower
                              numbers are considered higher priority. Columns that may be omitted in limited space scenarios
                              should be given a priority greater than 0.
                            format: int32
                            type: integer
                          type:
                            description: |-
                              type is an OpenAPI type definition for this column.
                              See https://github.com/OAI/OpenAPI-Specification/blob/master/versions/2.0.md#data-types for details.
                            type: string
                        required:
                        - jsonPath
                        - name
                        - type
                        type: object
                      type: array
                    deprecated:
                      description: Whether clients that use this version get a warning.
                      type: boolean
                    deprecationWarning:
                      description: Replaces the usual text of that warning.
                      maxLength: 256
                      type: string
                    name:
                      description: The version, such as v1alpha1.
                      type: string
                    referenceable:
                      description: Marks the version that is stored, and that Compositions
                        are written for. It must be served.
                      type: boolean
                    schema:
                      description: The fields of this version. Those that select a
                        Composition and report conditions are added.
                      properties:
                        openAPIV3Schema:
                          description: An OpenAPI v3 schema, as in a CustomResourceDefinition,
                            with the properties spec and status.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                    served:
                      description: Whether clients can use this version.
                      type: boolean
                    subresources:
                      description: Subresources to serve besides status.
                      properties:
                        scale:
                          description: Makes kubectl scale and autoscalers work on
                            the kind.
                          properties:
                            labelSelectorPath:
                              description: |-
                                labelSelectorPath defines the JSON path inside of a custom resource that corresponds to Scale `status.selector`.
                                Only JSON paths without the array notation are allowed.
                                Must be a JSON Path under `.status` or `.spec`.
                                Must be set to work with HorizontalPodAutoscaler.
                                The field pointed by this JSON path must be a string field (not a complex selector struct)
                                which contains a serialized label selector in string form.
                                More info: https://kubernetes.io/docs/tasks/access-kubernetes-api/custom-resources/custom-resource-definitions#scale-subresource
                                If there is no value under the given path in the custom resource, the `status.selector` value in the `/scale`
                                subresource will default to the empty string.
                              type: string
                            specReplicasPath:
                              description: |-
                                specReplicasPath defines the JSON path inside of a custom resource that corresponds to Scale `spec.replicas`.
                                Only JSON paths without the array notation are allowed.
                                Must be a JSON Path under `.spec`.
                                If there is no value under the given path in the custom resource, the `/scale` subresource will return an error on GET.
                              type: string
                            statusReplicasPath:
                              description: |-
                                statusReplicasPath defines the JSON path inside of a custom resource that corresponds to Scale `status.replicas`.
                                Only JSON paths without the array notation are allowed.
                                Must be a JSON Path under `.status`.
                                If there is no value under the given path in the custom resource, the `status.replicas` value in the `/scale` subresource
                                will default to 0.
                              type: string
                          required:
                          - specReplicasPath
                          - statusReplicasPath
                          type: object
                      type: object
                  required:
                  - name
                  - referenceable
                  - served
                  type: object
                type: array
            required:
            - group
            - names
            - versions
            type: object
            x-kubernetes-validations:
            - fieldPath: .claimNames
              message: claims need scope LegacyCluster, in apiextensions.crossplane.io/v1
              rule: '!has(self.claimNames) || self.scope == ''LegacyCluster'''
            - fieldPath: .connectionSecretKeys
              message: connection Secrets need scope LegacyCluster, in apiextensions.crossplane.io/v1;
                in the other scopes, compose a Secret
              rule: '!has(self.connectionSecretKeys) || self.scope == ''LegacyCluster'''
            - fieldPath: .claimNames
              message: claimNames is immutable once set
              rule: '!has(oldSelf.claimNames) || has(self.claimNames)'
          status:
            default:
              observedGeneration: -1
            description: Whether the kind is served.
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
              controllers:
                description: The kinds that are being reconciled.
                properties:
                  compositeResourceClaimType:
                    description: The claims' kind and version.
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
                  compositeResourceType:
                    description: The composite resources' kind and version.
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
                type: object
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
