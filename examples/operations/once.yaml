# Counts the namespaces once, and writes the result to a ConfigMap.
apiVersion: ops.crossplane.io/v1alpha1
kind: Operation
metadata:
  name: census
spec:
  pipeline:
    - step: count
      functionRef: {name: function-go-templating}
      requirements:
        requiredResources:
          - {requirementName: namespaces, apiVersion: v1, kind: Namespace}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            apiVersion: v1
            kind: ConfigMap
            metadata:
              name: census
              namespace: default
              annotations:
                {{ setResourceNameAnnotation "census" }}
            data:
              namespaces: {{ len .requiredResources.namespaces.items | quote }}
