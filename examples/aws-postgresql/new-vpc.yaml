# Fulfils a claim with an RDS instance in a private network of its own. References set the order of creation and deletion.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: postgresql-aws-new-vpc
  labels:
    provider: aws
    vpc: new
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
          - name: vpc
            base:
              apiVersion: ec2.aws.upbound.io/v1beta1
              kind: VPC
              spec:
                forProvider:
                  region: us-east-1
                  cidrBlock: 10.20.0.0/16

          - name: subnet-a
            base:
              apiVersion: ec2.aws.upbound.io/v1beta1
              kind: Subnet
              spec:
                forProvider:
                  region: us-east-1
                  availabilityZone: us-east-1a
                  cidrBlock: 10.20.1.0/24
                  vpcIdSelector: {matchControllerRef: true}

          - name: subnet-b
            base:
              apiVersion: ec2.aws.upbound.io/v1beta1
              kind: Subnet
              spec:
                forProvider:
                  region: us-east-1
                  availabilityZone: us-east-1b
                  cidrBlock: 10.20.2.0/24
                  vpcIdSelector: {matchControllerRef: true}

          - name: subnet-group
            base:
              apiVersion: rds.aws.upbound.io/v1beta1
              kind: SubnetGroup
              spec:
                forProvider:
                  region: us-east-1
                  subnetIdSelector: {matchControllerRef: true}

          - name: security-group
            base:
              apiVersion: ec2.aws.upbound.io/v1beta1
              kind: SecurityGroup
              spec:
                forProvider:
                  region: us-east-1
                  description: Clients of the database
                  vpcIdSelector: {matchControllerRef: true}

          - name: from-the-vpc
            base:
              apiVersion: ec2.aws.upbound.io/v1beta1
              kind: SecurityGroupIngressRule
              spec:
                forProvider:
                  region: us-east-1
                  ipProtocol: tcp
                  fromPort: 5432
                  toPort: 5432
                  cidrIpv4: 10.20.0.0/16
                  securityGroupIdSelector: {matchControllerRef: true}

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
                  dbSubnetGroupNameSelector: {matchControllerRef: true}
                  vpcSecurityGroupIdSelector: {matchControllerRef: true}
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
