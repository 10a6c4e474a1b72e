apiVersion: go-templating.example.org/v1
kind: Rollout
metadata:
  name: shop
  namespace: default
spec:
  regions: [north, south]
