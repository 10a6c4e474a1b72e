name: the claim sizes the disk, and the instance is named after its composite
xr: claim.yaml
xrd: ../postgresql/definition.yaml
composition: default-vpc.yaml
expect:
  resources:
    instance:
      spec:
        forProvider: {allocatedStorage: 20, autoGeneratePassword: true}
  assert:
    - resources.instance.spec.forProvider.identifier == xr.metadata.name
    - resources.instance.spec.forProvider.passwordSecretRef.name == "rds-password-" + xr.metadata.name
---
name: the claim gets the host and the port apart
xr: claim.yaml
xrd: ../postgresql/definition.yaml
composition: default-vpc.yaml
observed:
  instance: {}
connectionDetails:
  instance: {endpoint: "db.example.org:5432", address: db.example.org, port: "5432", username: owner, password: not-a-real-one}
expect:
  connectionDetails: {endpoint: db.example.org, port: "5432", username: owner, password: not-a-real-one}
