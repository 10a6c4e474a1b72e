apiVersion: environment-configs.example.org/v1
kind: Hostname
metadata:
  name: shop
  namespace: default
spec:
  stage: staging
