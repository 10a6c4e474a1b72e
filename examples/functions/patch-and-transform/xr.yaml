apiVersion: patch-and-transform.example.org/v1
kind: Cache
metadata:
  name: shop
  namespace: default
spec:
  size: large
