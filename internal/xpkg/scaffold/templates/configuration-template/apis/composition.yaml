# What a Banner is made of.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: banners.PACKAGE-NAME.example.org
spec:
  compositeTypeRef:
    apiVersion: PACKAGE-NAME.example.org/v1alpha1
    kind: Banner
  mode: Pipeline
  pipeline:
    - step: store-text
      functionRef:
        name: crossplane-contrib-function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: text
            base:
              apiVersion: v1
              kind: ConfigMap
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: spec.text
                toFieldPath: data.text
            readinessChecks:
              - type: None
