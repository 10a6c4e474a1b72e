# Has no pipeline, as in Crossplane 1. "monoplane convert" turns it into one.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: quotas
spec:
  compositeTypeRef: {apiVersion: mode-resources.example.org/v1, kind: XQuota}
  mode: Resources
  resources:
    - name: limits
      base:
        apiVersion: v1
        kind: ConfigMap
      patches:
        - fromFieldPath: spec.claimRef.namespace
          toFieldPath: metadata.namespace
        - fromFieldPath: spec.gigabytes
          toFieldPath: data.megabytes
          transforms:
            - {type: math, math: {multiply: 1024}}
            - {type: string, string: {fmt: "%d"}}
      readinessChecks:
        - type: None
