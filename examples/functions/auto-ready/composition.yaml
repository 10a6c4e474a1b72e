# A template does not say when a resource is ready. The second step reads that from the resource itself.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: notices
spec:
  compositeTypeRef: {apiVersion: auto-ready.example.org/v1, kind: Notice}
  mode: Pipeline
  pipeline:
    - step: resources
      functionRef: {name: function-go-templating}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            apiVersion: local.m.monoplane.dev/v1alpha1
            kind: File
            metadata:
              annotations:
                {{ setResourceNameAnnotation "page" }}
            spec:
              forProvider:
                content: {{ quote .observed.composite.resource.spec.text }}

    - step: ready
      functionRef: {name: function-auto-ready}
