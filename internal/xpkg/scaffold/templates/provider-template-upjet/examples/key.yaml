apiVersion: tls.terraform.m.monoplane.dev/v1alpha1
kind: PrivateKey
metadata:
  name: site
  namespace: default
spec:
  forProvider:
    algorithm: ED25519
