---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: workspaces.opentofu.upbound.io
spec:
  group: opentofu.upbound.io
  names:
    kind: Workspace
    listKind: WorkspaceList
    plural: workspaces
    singular: workspace
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: A Workspace is all that one root module makes. Its external name
          is the name of the workspace.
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
            description: WorkspaceSpec is what is asked for.
            properties:
              forProvider:
                description: WorkspaceParameters are a module and its input.
                properties:
                  applyArgs:
                    items:
                      type: string
                    type: array
                  destroyArgs:
                    items:
                      type: string
                    type: array
                  enableTerraformCLILogging:
                    description: EnableTerraformCLILogging is refused if true, likewise.
                    type: boolean
                  enableTofuCLILogging:
                    description: EnableTofuCLILogging is refused if true, since the
                      output may hold secrets.
                    type: boolean
                  entrypoint:
                    description: Entrypoint is the folder of a Remote module to run
                      in.
                    type: string
                  env:
                    description: Env is added to the environment.
                    items:
                      description: An EnvVar has a value, or takes one from a ConfigMap
                        or a Secret.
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
                                Workspace. A namespaced one reads only its own.
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        name:
                          type: string
                        secretKeyRef:
                          description: A KeyRef is one key of an object.
                          properties:
                            key:
                              type: string
                            name:
                              type: string
                            namespace:
                              description: Namespace is needed by a cluster-scoped
                                Workspace. A namespaced one reads only its own.
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        value:
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  initArgs:
                    description: InitArgs are added to the command init, and so on.
                    items:
                      type: string
                    type: array
                  inlineFormat:
                    description: InlineFormat is the language of that text. The default
                      is HCL.
                    enum:
                    - HCL
                    - JSON
                    type: string
                  module:
                    description: Module is its text, or an address such as a module
                      block takes.
                    type: string
                  planArgs:
                    items:
                      type: string
                    type: array
                  remotePullPolicy:
                    description: RemotePullPolicy says whether a Remote module is
                      fetched at every look (Always, the default) or once.
                    enum:
                    - Always
                    - IfNotPresent
                    type: string
                  source:
                    description: Source says whether module is the module's text or
                      its address.
                    enum:
                    - Inline
                    - Remote
                    type: string
                  varFiles:
                    description: VarFiles are files of variables. They override vars.
                    items:
                      description: A VarFile is a file of variables in a ConfigMap
                        or a Secret.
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
                                Workspace. A namespaced one reads only its own.
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        format:
                          description: Format is its language. The default is HCL.
                          enum:
                          - HCL
                          - JSON
                          type: string
                        secretKeyRef:
                          description: A KeyRef is one key of an object.
                          properties:
                            key:
                              type: string
                            name:
                              type: string
                            namespace:
                              description: Namespace is needed by a cluster-scoped
                                Workspace. A namespaced one reads only its own.
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        source:
                          enum:
                          - ConfigMapKey
                          - SecretKey
                          type: string
                      required:
                      - source
                      type: object
                    type: array
                  varmap:
                    description: VarMap is variables of any type. They override varFiles.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  vars:
                    description: Vars are variables, written as for -var.
                    items:
                      description: A Var is one variable.
                      properties:
                        key:
                          type: string
                        value:
                          type: string
                      required:
                      - key
                      - value
                      type: object
                    type: array
                required:
                - module
                - source
                type: object
            required:
            - forProvider
            type: object
          status:
            description: WorkspaceStatus is what was found.
            properties:
              atProvider:
                description: WorkspaceObservation is what the module gave.
                properties:
                  outputs:
                    description: Outputs are those that are not sensitive.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
