# The Terraform provider, and the account to use. README.md shows how to make the Secret.
apiVersion: pkg.monoplane.dev/v1alpha1
kind: TerraformProvider
metadata:
  name: aws
spec:
  source: hashicorp/aws
  version: 6.46.0
---
apiVersion: aws.upbound.io/v1beta1
kind: ProviderConfig
metadata:
  name: default
spec:
  credentials:
    source: Secret
    secretRef:
      namespace: monoplane-system
      name: aws
      key: credentials
