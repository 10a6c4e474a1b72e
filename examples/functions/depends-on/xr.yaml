apiVersion: depends-on.example.org/v1
kind: Migration
metadata:
  name: shop
  namespace: default
spec:
  revision: add-orders
