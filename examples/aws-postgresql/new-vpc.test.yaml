name: the instance is in two zones of its own network, which alone may connect
xr:
  apiVersion: database.example.org/v1alpha1
  kind: PostgreSQLInstance
  metadata: {name: private-db, namespace: team-a}
  spec:
    parameters: {storageGB: 50}
    compositionSelector:
      matchLabels: {provider: aws, vpc: new}
xrd: ../postgresql/definition.yaml
composition: new-vpc.yaml
expect:
  resources:
    instance:
      spec:
        forProvider:
          allocatedStorage: 50
          dbSubnetGroupNameSelector: {matchControllerRef: true}
          vpcSecurityGroupIdSelector: {matchControllerRef: true}
  assert:
    - resources["subnet-a"].spec.forProvider.availabilityZone != resources["subnet-b"].spec.forProvider.availabilityZone
    - resources["from-the-vpc"].spec.forProvider.cidrIpv4 == resources.vpc.spec.forProvider.cidrBlock
