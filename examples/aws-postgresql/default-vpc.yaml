# Fulfils a claim with an RDS instance in the account's default VPC.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: postgresql-aws-default-vpc
  labels:
    provider: aws
    vpc: default
spec:
  compositeTypeRef:
    apiVersion: database.example.org/v1alpha1
    kind: XPostgreSQLInstance
  writeConnectionSecretsToNamespace: monoplane-system
  mode: Pipeline
  pipeline:
    - step: resources
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: instance
            base:
              apiVersion: rds.aws.upbound.io/v1beta3
              kind: Instance
              spec:
                forProvider:
                  region: us-east-1
                  engine: postgres
                  instanceClass: db.t4g.micro
                  storageEncrypted: true
                  username: owner
                  autoGeneratePassword: true
                  passwordSecretRef: {namespace: monoplane-system, key: password}
                  # For a database that matters, set finalSnapshotIdentifier instead.
                  skipFinalSnapshot: true
                writeConnectionSecretToRef:
                  namespace: monoplane-system
            patches:
              - fromFieldPath: spec.parameters.storageGB
                toFieldPath: spec.forProvider.allocatedStorage
              # With an identifier, an instance is found again if its creation is cut short.
              - fromFieldPath: metadata.name
                toFieldPath: spec.forProvider.identifier
              - fromFieldPath: metadata.name
                toFieldPath: spec.forProvider.passwordSecretRef.name
                transforms:
                  - type: string
                    string: {type: Format, fmt: "rds-password-%s"}
              - fromFieldPath: metadata.name
                toFieldPath: spec.writeConnectionSecretToRef.name
                transforms:
                  - type: string
                    string: {type: Format, fmt: "rds-instance-%s"}
            connectionDetails:
              # The instance's own key "endpoint" ends in the port.
              - {name: endpoint, type: FromConnectionSecretKey, fromConnectionSecretKey: address}
              - {name: port, type: FromConnectionSecretKey, fromConnectionSecretKey: port}
              - {name: username, type: FromConnectionSecretKey, fromConnectionSecretKey: username}
              - {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: password}
