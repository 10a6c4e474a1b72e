name: the role and the database share a name, and other teams are kept out
xr: claim.yaml
expect:
  resources:
    grant:
      spec:
        forProvider: {revokePublicOnDb: true}
  assert:
    - >-
      ["role", "database"].all(name,
        resources[name].metadata.annotations["crossplane.io/external-name"] == xr.metadata.name)
---
name: the role's login reaches the claim
xr: claim.yaml
observed:
  role: {}
connectionDetails:
  role: {endpoint: db.example.org, port: "5432", username: my-db, password: not-a-real-one}
expect:
  connectionDetails: {endpoint: db.example.org, port: "5432", username: my-db, password: not-a-real-one}
