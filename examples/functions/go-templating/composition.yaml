# Makes a ConfigMap for each region, with a loop.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: rollouts
spec:
  compositeTypeRef: {apiVersion: go-templating.example.org/v1, kind: Rollout}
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
            {{ $xr := .observed.composite.resource }}
            {{ if not $xr.spec.regions }}{{ fail "a rollout needs a region" }}{{ end }}
            {{ range $wave, $region := $xr.spec.regions }}
            ---
            apiVersion: v1
            kind: ConfigMap
            metadata:
              annotations:
                {{ setResourceNameAnnotation $region }}
            data:
              region: {{ quote $region }}
              wave: {{ add1 $wave | quote }}
            {{ end }}
            ---
            apiVersion: {{ $xr.apiVersion }}
            kind: {{ $xr.kind }}
            status:
              first: {{ first $xr.spec.regions | quote }}

    - step: ready
      functionRef: {name: function-auto-ready}
