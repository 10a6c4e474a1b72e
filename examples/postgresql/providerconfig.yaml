# The server that holds the databases. README.md shows how to make the Secret.
apiVersion: postgresql.sql.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  name: default
spec:
  # For a server on this machine. Remove the line for any other, to get verify-full.
  sslMode: disable
  credentials:
    source: PostgreSQLConnectionSecret
    connectionSecretRef:
      namespace: monoplane-system
      name: postgresql-admin
