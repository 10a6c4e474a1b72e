apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: lookups.PACKAGE-NAME.example.org
spec:
  group: PACKAGE-NAME.example.org
  scope: Namespaced
  names:
    kind: Lookup
    plural: lookups
    categories: [managed]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [forProvider]
              properties:
                forProvider:
                  type: object
                  required: [host]
                  properties:
                    host:
                      type: string
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
