apiVersion: extra-resources.example.org/v1
kind: Rota
metadata:
  name: shop
  namespace: default
spec:
  team: checkout
