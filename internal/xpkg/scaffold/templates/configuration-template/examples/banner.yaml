apiVersion: PACKAGE-NAME.example.org/v1alpha1
kind: Banner
metadata:
  name: welcome
  namespace: default
spec:
  text: Open all week
