# What a user writes.
apiVersion: quickstart.example.org/v1alpha1
kind: Website
metadata:
  name: hello
  namespace: default
spec:
  greeting: Hello from Monoplane
