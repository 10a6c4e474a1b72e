# Makes a package of this folder. "monoplane up -f" passes over this file.
apiVersion: meta.pkg.crossplane.io/v1
kind: Configuration
metadata:
  name: postgresql
spec:
  crossplane:
    version: ">=v2.0.0"
  # Both are built in, so nothing is downloaded for them.
  dependsOn:
    - apiVersion: pkg.crossplane.io/v1
      kind: Provider
      package: crossplane-contrib/provider-sql
      version: ">=v0.9.0"
    - apiVersion: pkg.crossplane.io/v1
      kind: Function
      package: crossplane-contrib/function-patch-and-transform
      version: ">=v0.8.0"
