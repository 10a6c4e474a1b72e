apiVersion: v1
kind: ConfigMap
metadata:
  name: day-desk
  namespace: default
  labels: {contact-for: checkout}
data:
  email: day@example.org
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: night-desk
  namespace: default
  labels: {contact-for: checkout}
data:
  email: night@example.org
