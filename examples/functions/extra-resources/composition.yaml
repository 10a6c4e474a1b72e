# Lists the contacts of a team, which others keep as ConfigMaps.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: rotas
spec:
  compositeTypeRef: {apiVersion: extra-resources.example.org/v1, kind: Rota}
  mode: Pipeline
  pipeline:
    - step: fetch
      functionRef: {name: function-extra-resources}
      input:
        apiVersion: extra-resources.fn.crossplane.io/v1beta1
        kind: Input
        spec:
          extraResources:
            - into: contacts
              apiVersion: v1
              kind: ConfigMap
              namespace: default
              type: Selector
              selector:
                minMatch: 1
                matchLabels:
                  - {key: contact-for, valueFromFieldPath: spec.team}

    - step: resources
      functionRef: {name: function-go-templating}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{ $fetched := index .context "apiextensions.crossplane.io/extra-resources" }}
            apiVersion: v1
            kind: ConfigMap
            metadata:
              annotations:
                {{ setResourceNameAnnotation "rota" }}
            data:
              {{- range $fetched.contacts }}
              {{ quote .metadata.name }}: {{ quote .data.email }}
              {{- end }}

    - step: ready
      functionRef: {name: function-auto-ready}
