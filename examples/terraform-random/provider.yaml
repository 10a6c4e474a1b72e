apiVersion: pkg.monoplane.dev/v1alpha1
kind: TerraformProvider
metadata:
  name: random
spec:
  source: hashicorp/random
  version: "~> 3.6"
