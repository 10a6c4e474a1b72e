---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: clusterauths.eks.aws.upbound.io
spec:
  group: eks.aws.upbound.io
  names:
    kind: ClusterAuth
    listKind: ClusterAuthList
    plural: clusterauths
    singular: clusterauth
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          A ClusterAuth keeps a kubeconfig for an EKS cluster in its connection Secret, with a token that it renews.
          It makes nothing in AWS.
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
            description: ClusterAuthSpec is what is asked.
            properties:
              forProvider:
                description: ClusterAuthParameters name a cluster.
                properties:
                  clusterName:
                    description: The cluster's name in EKS.
                    type: string
                  refreshPeriod:
                    default: 10m0s
                    description: 'How long a token is kept before the next is made:
                      10m at most, since EKS accepts one for 15m.'
                    type: string
                  region:
                    description: The cluster's region.
                    type: string
                required:
                - region
                type: object
            required:
            - forProvider
            type: object
          status:
            description: ClusterAuthStatus is what was found.
            properties:
              atProvider:
                description: ClusterAuthObservation describes the token.
                properties:
                  lastRefreshTime:
                    description: When the token was made.
                    format: date-time
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
