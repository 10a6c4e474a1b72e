apiVersion: auto-ready.example.org/v1
kind: Notice
metadata:
  name: shop
  namespace: default
spec:
  text: Closed on Sundays
