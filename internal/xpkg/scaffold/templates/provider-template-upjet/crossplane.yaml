apiVersion: meta.pkg.crossplane.io/v1
kind: Configuration
metadata:
  name: "PACKAGE-NAME"
