# The API that teams see.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: banners.PACKAGE-NAME.example.org
spec:
  scope: Namespaced
  group: PACKAGE-NAME.example.org
  names:
    kind: Banner
    plural: banners
  versions:
    - name: v1alpha1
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
                text:
                  type: string
