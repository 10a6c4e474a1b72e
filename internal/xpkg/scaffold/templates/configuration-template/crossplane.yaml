apiVersion: meta.pkg.crossplane.io/v1
kind: Configuration
metadata:
  name: "PACKAGE-NAME"
spec:
  crossplane:
    version: ">=v2.0.0"
  dependsOn:
    - apiVersion: pkg.crossplane.io/v1
      kind: Function
      package: xpkg.crossplane.io/crossplane-contrib/function-patch-and-transform
      version: ">=v0.8.0"
