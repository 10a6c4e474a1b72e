---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: approvals.monoplane.dev
spec:
  group: monoplane.dev
  names:
    kind: Approval
    listKind: ApprovalList
    plural: approvals
    singular: approval
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: PHASE
      type: string
    - jsonPath: .spec.summary
      name: CHANGE
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          An Approval is a change that waits for a decision, and afterwards the record of it. Only the control plane makes one.
          It has no status subresource, so that admission sees every write.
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
            description: What is held, and what people decided.
            properties:
              brake:
                description: 'Set if the brake holds it: the shared input that led
                  to the changes.'
                type: string
              changes:
                description: One change or, for the brake, many.
                items:
                  description: A Change is what would happen to one resource.
                  properties:
                    action:
                      description: What would be done.
                      enum:
                      - create
                      - update
                      - replace
                      - delete
                      type: string
                    composite:
                      description: The composite resource that would make the change.
                        If unset, the change waits at the object itself.
                      properties:
                        apiVersion:
                          description: Its group and version.
                          type: string
                        kind:
                          description: Its kind.
                          type: string
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace, if it has one.
                          type: string
                        uid:
                          description: Empty for an object that does not exist yet.
                          type: string
                      required:
                      - apiVersion
                      - kind
                      - name
                      type: object
                    fields:
                      description: The values that would change.
                      items:
                        description: A Field is one value that would change.
                        properties:
                          destroys:
                            description: A part of the resource that would be destroyed.
                            type: string
                          from:
                            description: The value today, as text. A long one is cut
                              short.
                            type: string
                          path:
                            description: 'Where the value is: below spec.forProvider
                              for an external resource, and else in the object.'
                            type: string
                          replaces:
                            description: Set on a field that cannot be changed in
                              place.
                            type: boolean
                          sensitive:
                            description: Takes the place of both values.
                            type: boolean
                          to:
                            description: The value afterwards.
                            type: string
                          unknown:
                            description: Takes the place of a value that is known
                              only afterwards.
                            type: boolean
                        required:
                        - path
                        type: object
                      type: array
                    identity:
                      description: What the provider calls the external resource,
                        if that is known.
                      type: string
                    object:
                      description: The resource's object.
                      properties:
                        apiVersion:
                          description: Its group and version.
                          type: string
                        kind:
                          description: Its kind.
                          type: string
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace, if it has one.
                          type: string
                        uid:
                          description: Empty for an object that does not exist yet.
                          type: string
                      required:
                      - apiVersion
                      - kind
                      - name
                      type: object
                    partOf:
                      description: The nested composite resource with which the object
                        would be deleted.
                      type: string
                  required:
                  - action
                  - object
                  type: object
                minItems: 1
                type: array
              decisions:
                description: Every decision so far. The last one counts. One can be
                  added until the approval is finished.
                items:
                  description: A Decision is one person's answer. Admission refuses
                    one whose by or at is not true.
                  properties:
                    at:
                      description: When, to within a minute.
                      format: date-time
                      type: string
                    by:
                      description: The name of the user who decided.
                      type: string
                    reason:
                      description: Why, in their words.
                      maxLength: 1000
                      type: string
                    verdict:
                      description: Approved or Rejected.
                      enum:
                      - Approved
                      - Rejected
                      type: string
                  required:
                  - at
                  - by
                  - verdict
                  type: object
                maxItems: 100
                type: array
              digest:
                description: Stands for the UIDs, actions and values that are covered,
                  secret ones included, and gives none of them away.
                type: string
              namespace:
                description: The namespace in which the verb approve is enough to
                  decide. If empty, it takes that verb in all of them.
                type: string
              policies:
                description: The policies that hold it.
                items:
                  type: string
                type: array
              requestedBy:
                description: 'Set if admission refused the change: who tried to make
                  it, and has to try again once it is approved.'
                type: string
              successor:
                description: For a replacement, the digest of the creation that completes
                  it.
                type: string
              summary:
                description: The change, in a few words.
                type: string
            required:
            - changes
            - digest
            - summary
            type: object
          status:
            description: What became of it.
            properties:
              finishedAt:
                description: When the approval became a record, which lets nothing
                  through.
                format: date-time
                type: string
              phase:
                description: Pending, Approved, Rejected, Applying, Applied, Withdrawn
                  or Interrupted.
                type: string
              startedAt:
                description: When the change began.
                format: date-time
                type: string
              startedBy:
                description: The run of the control plane that began it.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
