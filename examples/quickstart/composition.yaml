# What a Website is made of: a folder with two files in it.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: website-on-disk
spec:
  compositeTypeRef: {apiVersion: quickstart.example.org/v1alpha1, kind: XWebsite}
  mode: Pipeline
  pipeline:
    - step: files
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: folder
            base:
              apiVersion: local.monoplane.dev/v1alpha1
              kind: Directory
            patches:
              - type: CombineFromComposite
                combine:
                  variables:
                    - fromFieldPath: spec.claimRef.namespace
                    - fromFieldPath: spec.claimRef.name
                  strategy: string
                  string: {fmt: "%s/%s"}
                toFieldPath: spec.forProvider.path
                policy: {fromFieldPath: Required}

          - name: page
            base:
              apiVersion: local.monoplane.dev/v1alpha1
              kind: File
              spec:
                forProvider:
                  directorySelector: {matchControllerRef: true}
                  path: index.html
            patches:
              - fromFieldPath: spec.greeting
                toFieldPath: spec.forProvider.content
                transforms:
                  - type: string
                    string:
                      type: Format
                      fmt: |
                        <link rel="stylesheet" href="style.css">
                        <h1>%s</h1>
              - type: ToCompositeFieldPath
                fromFieldPath: status.atProvider.path
                toFieldPath: status.page

          - name: style
            base:
              apiVersion: local.monoplane.dev/v1alpha1
              kind: File
              spec:
                forProvider:
                  directorySelector: {matchControllerRef: true}
                  path: style.css
            patches:
              - fromFieldPath: spec.theme
                toFieldPath: spec.forProvider.content
                transforms:
                  - type: map
                    map:
                      light: "body { color: black; background: white }\n"
                      dark: "body { color: white; background: black }\n"
