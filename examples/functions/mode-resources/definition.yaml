apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xquotas.mode-resources.example.org
spec:
  group: mode-resources.example.org
  names: {kind: XQuota, plural: xquotas}
  claimNames: {kind: Quota, plural: quotas}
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
              required: [gigabytes]
              properties:
                gigabytes: {type: integer, minimum: 1}
