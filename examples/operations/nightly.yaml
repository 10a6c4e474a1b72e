# Puts a fresh token in a Secret every night.
apiVersion: ops.crossplane.io/v1alpha1
kind: CronOperation
metadata:
  name: rotate-token
spec:
  schedule: "30 2 * * *"
  concurrencyPolicy: Forbid
  operationTemplate:
    spec:
      pipeline:
        - step: rotate
          functionRef: {name: function-go-templating}
          input:
            apiVersion: gotemplating.fn.crossplane.io/v1beta1
            kind: GoTemplate
            source: Inline
            inline:
              template: |
                apiVersion: v1
                kind: Secret
                metadata:
                  name: nightly-token
                  namespace: default
                  annotations:
                    {{ setResourceNameAnnotation "token" }}
                stringData:
                  token: {{ randAlphaNum 32 | quote }}
