apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: caches.patch-and-transform.example.org
spec:
  group: patch-and-transform.example.org
  names: {kind: Cache, plural: caches}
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
              properties:
                size: {type: string, enum: [small, large], default: small}
            status:
              type: object
              properties:
                file: {type: string}
