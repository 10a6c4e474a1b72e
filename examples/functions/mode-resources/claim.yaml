apiVersion: mode-resources.example.org/v1
kind: Quota
metadata:
  name: shop
  namespace: default
spec:
  gigabytes: 2
