apiVersion: meta.pkg.crossplane.io/v1
kind: Function
metadata:
  name: "PACKAGE-NAME"
