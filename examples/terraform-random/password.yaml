apiVersion: random.terraform.m.monoplane.dev/v1alpha1
kind: Password
metadata:
  name: admin
  namespace: default
spec:
  forProvider:
    length: 24
  writeConnectionSecretToRef:
    name: admin-password
