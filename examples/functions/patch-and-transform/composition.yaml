# Copies fields of the composite resource into a file, and the place of the file back.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: caches
spec:
  compositeTypeRef: {apiVersion: patch-and-transform.example.org/v1, kind: Cache}
  mode: Pipeline
  pipeline:
    - step: resources
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: settings
            base:
              apiVersion: local.m.monoplane.dev/v1alpha1
              kind: File
            patches:
              - fromFieldPath: metadata.name
                toFieldPath: spec.forProvider.path
                transforms:
                  - {type: string, string: {type: Format, fmt: "%s-cache.conf"}}
              - fromFieldPath: spec.size
                toFieldPath: spec.forProvider.content
                transforms:
                  - {type: map, map: {small: 64mb, large: 1gb}}
                  - {type: string, string: {type: Format, fmt: "maxmemory %s"}}
              - type: ToCompositeFieldPath
                fromFieldPath: status.atProvider.path
                toFieldPath: status.file
