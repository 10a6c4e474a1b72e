# Takes the domain from the EnvironmentConfig that is labelled with the composite resource's stage.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: hostnames
spec:
  compositeTypeRef: {apiVersion: environment-configs.example.org/v1, kind: Hostname}
  mode: Pipeline
  pipeline:
    - step: environment
      functionRef: {name: function-environment-configs}
      input:
        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
        kind: Input
        spec:
          environmentConfigs:
            - type: Selector
              selector:
                matchLabels:
                  - {key: stage, valueFromFieldPath: spec.stage}

    - step: resources
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: record
            base:
              apiVersion: v1
              kind: ConfigMap
            patches:
              - fromFieldPath: metadata.name
                toFieldPath: data.host
              - type: FromEnvironmentFieldPath
                fromFieldPath: domain
                toFieldPath: data.domain
            readinessChecks:
              - type: None
