apiVersion: kro.example.org/v1
kind: Bulletin
metadata:
  name: shop
  namespace: default
spec:
  text: New opening hours
