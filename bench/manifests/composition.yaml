# wantData in apps.go says what these patches must produce.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: apps.bench.example.org
spec:
  compositeTypeRef: {apiVersion: bench.example.org/v1, kind: App}
  mode: Pipeline
  pipeline:
    - step: patch-and-transform
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        patchSets:
          - name: common
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: spec.version
                toFieldPath: data.version
              - type: FromCompositeFieldPath
                fromFieldPath: spec.size
                toFieldPath: data.memory
                transforms:
                  - {type: map, map: {small: 1Gi, large: 8Gi}}
              - type: FromCompositeFieldPath
                fromFieldPath: spec.replicas
                toFieldPath: data.workers
                transforms:
                  - {type: math, math: {type: Multiply, multiply: 4}}
                  - {type: convert, convert: {toType: string}}
              - type: CombineFromComposite
                combine:
                  variables: [{fromFieldPath: metadata.name}, {fromFieldPath: spec.region}]
                  strategy: string
                  string: {fmt: "%s.%s.example.org"}
                toFieldPath: data.host
        resources:
          - name: part-0
            base: {apiVersion: v1, kind: ConfigMap, data: {part: "0"}}
            patches: [{type: PatchSet, patchSetName: common}]
            readinessChecks: [{type: None}]
          - name: part-1
            base: {apiVersion: v1, kind: ConfigMap, data: {part: "1"}}
            patches: [{type: PatchSet, patchSetName: common}]
            readinessChecks: [{type: None}]
          - name: part-2
            base: {apiVersion: v1, kind: ConfigMap, data: {part: "2"}}
            patches: [{type: PatchSet, patchSetName: common}]
            readinessChecks: [{type: None}]
          - name: part-3
            base: {apiVersion: v1, kind: ConfigMap, data: {part: "3"}}
            patches: [{type: PatchSet, patchSetName: common}]
            readinessChecks: [{type: None}]
          - name: part-4
            base: {apiVersion: v1, kind: ConfigMap, data: {part: "4"}}
            patches: [{type: PatchSet, patchSetName: common}]
            readinessChecks: [{type: None}]
