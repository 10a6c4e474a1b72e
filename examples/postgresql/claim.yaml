apiVersion: database.example.org/v1alpha1
kind: PostgreSQLInstance
metadata:
  name: my-db
  namespace: team-a
spec:
  parameters:
    storageGB: 20 # Only a cloud Composition can honour this.
  compositionSelector:
    matchLabels:
      provider: sql
  writeConnectionSecretToRef:
    name: db-conn
