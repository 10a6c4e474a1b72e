apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: rollouts.go-templating.example.org
spec:
  group: go-templating.example.org
  names: {kind: Rollout, plural: rollouts}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [regions]
              properties:
                regions:
                  type: array
                  x-kubernetes-list-type: set
                  items: {type: string}
            status:
              type: object
              properties:
                first: {type: string}
