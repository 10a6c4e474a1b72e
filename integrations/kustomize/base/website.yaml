apiVersion: quickstart.example.org/v1alpha1
kind: Website
metadata:
  name: news
spec:
  greeting: Today's news
