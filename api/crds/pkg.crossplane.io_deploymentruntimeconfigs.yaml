---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: deploymentruntimeconfigs.pkg.crossplane.io
spec:
  group: pkg.crossplane.io
  names:
    categories:
    - crossplane
    kind: DeploymentRuntimeConfig
    listKind: DeploymentRuntimeConfigList
    plural: deploymentruntimeconfigs
    singular: deploymentruntimeconfig
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A DeploymentRuntimeConfig says how the programs of packages are
          run.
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
            description: Starting points for the objects that run a package.
            properties:
              deploymentTemplate:
                description: The program's Deployment.
                properties:
                  metadata:
                    description: The Deployment's name, labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to add.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to add.
                        type: object
                      name:
                        description: A name in place of the usual one.
                        type: string
                    type: object
                  spec:
                    description: A Deployment's spec. The program's container is called
                      package-runtime.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              serviceAccountTemplate:
                description: The ServiceAccount that the program runs as.
                properties:
                  metadata:
                    description: The object's name, labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to add.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to add.
                        type: object
                      name:
                        description: A name in place of the usual one.
                        type: string
                    type: object
                type: object
              serviceTemplate:
                description: The Service in front of the program.
                properties:
                  metadata:
                    description: The object's name, labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to add.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to add.
                        type: object
                      name:
                        description: A name in place of the usual one.
                        type: string
                    type: object
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources: {}
