# Keeps a checksum of its data on each ConfigMap that asks for one.
apiVersion: ops.crossplane.io/v1alpha1
kind: WatchOperation
metadata:
  name: checksum
spec:
  watch:
    apiVersion: v1
    kind: ConfigMap
    matchLabels: {example.org/checksum: wanted}
  operationTemplate:
    spec:
      pipeline:
        - step: annotate
          functionRef: {name: function-go-templating}
          input:
            apiVersion: gotemplating.fn.crossplane.io/v1beta1
            kind: GoTemplate
            source: Inline
            inline:
              # After a deletion there are no items, and nothing is applied.
              template: |
                {{ range (index .requiredResources "ops.crossplane.io/watched-resource").items }}
                apiVersion: v1
                kind: ConfigMap
                metadata:
                  name: {{ .resource.metadata.name | quote }}
                  namespace: {{ .resource.metadata.namespace | quote }}
                  uid: {{ .resource.metadata.uid | quote }}
                  annotations:
                    {{ setResourceNameAnnotation "watched" }}
                    example.org/checksum: {{ .resource.data | toJson | sha256sum | quote }}
                {{ end }}
