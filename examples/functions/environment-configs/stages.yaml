apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata:
  name: staging
  labels: {stage: staging}
data:
  domain: staging.example.org
---
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata:
  name: production
  labels: {stage: production}
data:
  domain: example.org
