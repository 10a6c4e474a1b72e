# Announces a release only once its manifest is on disk.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: releases
spec:
  compositeTypeRef: {apiVersion: sequencer.example.org/v1, kind: Release}
  mode: Pipeline
  pipeline:
    - step: resources
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: manifest
            base:
              apiVersion: local.m.monoplane.dev/v1alpha1
              kind: File
            patches:
              - fromFieldPath: spec.version
                toFieldPath: spec.forProvider.content
          - name: announcement
            base:
              apiVersion: v1
              kind: ConfigMap
            patches:
              - fromFieldPath: spec.version
                toFieldPath: data.version
            readinessChecks:
              - type: None

    - step: order
      functionRef: {name: function-sequencer}
      input:
        apiVersion: sequencer.fn.crossplane.io/v1beta1
        kind: Input
        rules:
          - sequence: [manifest, announcement]
