apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: migrations.depends-on.example.org
spec:
  group: depends-on.example.org
  names: {kind: Migration, plural: migrations}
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
              required: [revision]
              properties:
                revision: {type: string}
