apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: bulletins.kro.example.org
spec:
  group: kro.example.org
  names: {kind: Bulletin, plural: bulletins}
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
              required: [text]
              properties:
                text: {type: string}
            status:
              type: object
              properties:
                index: {type: string}
