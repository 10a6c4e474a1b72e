apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: hostnames.environment-configs.example.org
spec:
  group: environment-configs.example.org
  names: {kind: Hostname, plural: hostnames}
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
              required: [stage]
              properties:
                stage: {type: string}
