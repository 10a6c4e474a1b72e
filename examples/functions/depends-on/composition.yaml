# The marker is made after the script is ready, and deleted before it. An annotation says so, with no further step.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: migrations
spec:
  compositeTypeRef: {apiVersion: depends-on.example.org/v1, kind: Migration}
  mode: Pipeline
  pipeline:
    - step: resources
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: script
            base:
              apiVersion: local.m.monoplane.dev/v1alpha1
              kind: File
            patches:
              - fromFieldPath: spec.revision
                toFieldPath: spec.forProvider.content
          - name: marker
            base:
              apiVersion: v1
              kind: ConfigMap
              metadata:
                annotations:
                  monoplane.dev/depends-on: script
            patches:
              - fromFieldPath: spec.revision
                toFieldPath: data.revision
            readinessChecks:
              - type: None
