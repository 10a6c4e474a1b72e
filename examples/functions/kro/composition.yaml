# The index refers to the file's status, so it is made second. No order is written down.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: bulletins
spec:
  compositeTypeRef: {apiVersion: kro.example.org/v1, kind: Bulletin}
  mode: Pipeline
  pipeline:
    - step: resources
      functionRef: {name: function-kro}
      input:
        apiVersion: kro.fn.crossplane.io/v1alpha1
        kind: ResourceGraph
        status:
          index: ${index.metadata.name}
        resources:
          - id: index
            template:
              apiVersion: v1
              kind: ConfigMap
              metadata:
                name: ${schema.metadata.name}-bulletins
              data:
                latest: ${page.status.atProvider.path}
          - id: page
            template:
              apiVersion: local.m.monoplane.dev/v1alpha1
              kind: File
              spec:
                forProvider:
                  path: ${schema.metadata.name}-bulletin.txt
                  content: ${schema.spec.text}

    - step: ready
      functionRef: {name: function-auto-ready}
