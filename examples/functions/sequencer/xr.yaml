apiVersion: sequencer.example.org/v1
kind: Release
metadata:
  name: shop
  namespace: default
spec:
  version: v1.4.0
