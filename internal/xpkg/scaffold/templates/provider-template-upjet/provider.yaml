apiVersion: pkg.monoplane.dev/v1alpha1
kind: TerraformProvider
metadata:
  name: tls
spec:
  source: hashicorp/tls
