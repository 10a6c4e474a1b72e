# Puts a random password in the Secret default/admin-password:
#
#   monoplane up -f examples/terraform-random
apiVersion: pkg.monoplane.dev/v1alpha1
kind: TerraformProvider
metadata:
  name: random
spec:
  source: hashicorp/random
  version: "~> 3.6"
