apiVersion: PACKAGE-NAME.example.org/v1alpha1
kind: Lookup
metadata:
  name: local
  namespace: default
spec:
  forProvider:
    host: localhost
