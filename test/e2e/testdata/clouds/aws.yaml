# Each case takes one kind through its life on moto; see awsCase in clouds_aws_kinds_test.go.
# $NAME is the object's name, $ID its external name and $ARN its ARN.

- kind: s3/v1beta2/Bucket
  create: {tags: {stage: first}}
  update: {tags: {stage: second}}
  look: s3 GET /$NAME?tagging
  drift: s3 DELETE /$NAME?tagging
  gone: s3 HEAD /$NAME
  losesTags: true

- kind: s3/v1beta1/BucketVersioning # The version in which a single block is a list.
  given: [s3 PUT /$NAME]
  create: {bucket: $NAME, versioningConfiguration: [{status: Suspended}]}
  update: {versioningConfiguration: [{status: Enabled}]}
  look: s3 GET /$NAME?versioning
  want: Enabled
  drift: s3 PUT /$NAME?versioning <VersioningConfiguration><Status>Suspended</Status></VersioningConfiguration>

- kind: s3/v1beta1/BucketPolicy
  given: [s3 PUT /$NAME]
  create:
    bucket: $NAME
    policy: |
      {"Statement": [{"Sid": "first", "Effect": "Deny", "Principal": "*", "Action": ["s3:DeleteObject"], "Resource": "arn:aws:s3:::$NAME/*"}],
       "Version": "2012-10-17"}
  update:
    policy: |
      {"Statement": [{"Sid": "second", "Effect": "Deny", "Principal": "*", "Action": ["s3:DeleteObject"], "Resource": "arn:aws:s3:::$NAME/*"}],
       "Version": "2012-10-17"}
  look: s3 GET /$NAME?policy
  drift: 's3 PUT /$NAME?policy {"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Principal": "*", "Action": "s3:PutObject", "Resource": "arn:aws:s3:::$NAME/*"}]}'

- kind: s3/v1beta1/BucketPublicAccessBlock
  given: [s3 PUT /$NAME]
  create: {bucket: $NAME, blockPublicAcls: true}
  update: {blockPublicPolicy: true}
  look: s3 GET /$NAME?publicAccessBlock
  want: <BlockPublicPolicy>true
  drift: s3 PUT /$NAME?publicAccessBlock <PublicAccessBlockConfiguration><BlockPublicAcls>true</BlockPublicAcls></PublicAccessBlockConfiguration>

- kind: s3/v1beta1/BucketCorsConfiguration
  given: [s3 PUT /$NAME]
  create: {bucket: $NAME, corsRule: [{allowedMethods: [PUT, GET], allowedOrigins: ["https://first.example.org"]}]}
  update: {corsRule: [{allowedMethods: [PUT, GET], allowedOrigins: ["https://second.example.org"]}, {allowedMethods: [HEAD], allowedOrigins: ["*"]}]}
  look: s3 GET /$NAME?cors
  drift: s3 PUT /$NAME?cors <CORSConfiguration><CORSRule><AllowedOrigin>*</AllowedOrigin><AllowedMethod>GET</AllowedMethod></CORSRule></CORSConfiguration>

- kind: s3/v1beta2/Object
  given: [s3 PUT /$NAME]
  create: {bucket: $NAME, key: site/index.html, content: hello, tags: {stage: first}}
  update: {tags: {stage: second}}
  look: s3 GET /$NAME/site/index.html?tagging
  drift: s3 DELETE /$NAME/site/index.html?tagging

- kind: ec2/v1beta1/VPC
  create: {cidrBlock: 10.1.0.0/16, tags: {stage: first}}
  update: &retag {tags: {stage: second}}
  look: ec2 DescribeVpcs VpcId.1=$ID
  drift: &ec2Drift ec2 CreateTags ResourceId.1=$ID&Tag.1.Key=stage&Tag.1.Value=drifted

- kind: ec2/v1beta1/Subnet
  given: [&vpc ec2 CreateVpc CidrBlock=10.2.0.0/16]
  create: {vpcId: $vpc, cidrBlock: 10.2.1.0/24, tags: {stage: first}}
  update: *retag
  look: ec2 DescribeSubnets SubnetId.1=$ID
  drift: *ec2Drift

- kind: ec2/v1beta1/InternetGateway
  plural: internetgateways
  given: [*vpc]
  create: {vpcId: $vpc}
  update: *retag
  look: ec2 DescribeInternetGateways InternetGatewayId.1=$ID
  drift: *ec2Drift

- kind: ec2/v1beta1/RouteTable
  given: [*vpc]
  create: {vpcId: $vpc}
  update: *retag
  look: ec2 DescribeRouteTables RouteTableId.1=$ID
  drift: *ec2Drift

- kind: ec2/v1beta1/SecurityGroup
  given: [*vpc]
  create: {vpcId: $vpc, description: For a test}
  update: *retag
  look: ec2 DescribeSecurityGroups GroupId.1=$ID
  drift: *ec2Drift

- kind: ec2/v1beta1/SecurityGroupRule
  given: [ec2 CreateSecurityGroup GroupName=$NAME&GroupDescription=test]
  create: {securityGroupId: $sg, type: ingress, protocol: tcp, fromPort: 443, toPort: 443, cidrBlocks: [10.0.0.0/8], description: first}
  update: {description: second}
  mentions: $sg
  look: ec2 DescribeSecurityGroups GroupId.1=$sg
  drift: ec2 UpdateSecurityGroupRuleDescriptionsIngress GroupId=$sg&IpPermissions.1.IpProtocol=tcp&IpPermissions.1.FromPort=443&IpPermissions.1.ToPort=443&IpPermissions.1.IpRanges.1.CidrIp=10.0.0.0/8&IpPermissions.1.IpRanges.1.Description=drifted

- kind: ec2/v1beta1/EIP
  create: {domain: vpc}
  update: *retag
  look: ec2 DescribeAddresses AllocationId.1=$ID
  drift: *ec2Drift

- kind: ec2/v1beta1/EBSVolume
  create: {availabilityZone: us-east-1a, size: 1}
  update: *retag
  look: ec2 DescribeVolumes VolumeId.1=$ID
  drift: *ec2Drift

- kind: iam/v1beta1/Role
  global: true
  create:
    description: first
    assumeRolePolicy: '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": ["sts:AssumeRole"], "Principal": {"Service": ["ec2.amazonaws.com"]}}]}'
  update: {description: second}
  look: iam GetRole RoleName=$ID
  drift: iam UpdateRoleDescription RoleName=$ID&Description=drifted

- kind: iam/v1beta1/Policy
  global: true
  create: {policy: '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}]}'}
  update: *retag
  look: iam GetPolicy PolicyArn=$ARN
  drift: iam UntagPolicy PolicyArn=$ARN&TagKeys.member.1=stage

- kind: iam/v1beta1/User
  global: true
  create: {}
  update: *retag
  look: iam GetUser UserName=$ID
  drift: iam UntagUser UserName=$ID&TagKeys.member.1=stage

- kind: iam/v1beta1/InstanceProfile
  global: true
  create: {path: /servers/}
  update: *retag
  look: iam GetInstanceProfile InstanceProfileName=$ID
  drift: iam UntagInstanceProfile InstanceProfileName=$ID&TagKeys.member.1=stage

- kind: iam/v1beta1/RolePolicy
  global: true
  given: ["iam CreateRole RoleName=$NAME&AssumeRolePolicyDocument={}"]
  create: {role: $NAME, policy: '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::first/*"}]}'}
  update: {policy: '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::second/*"}]}'}
  look: iam GetRolePolicy RoleName=$NAME&PolicyName=$ID
  drift: 'iam PutRolePolicy RoleName=$NAME&PolicyName=$ID&PolicyDocument={"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}'

- kind: rds/v1beta3/Instance
  create:
    identifier: $NAME
    engine: postgres
    instanceClass: db.t4g.micro
    allocatedStorage: 20
    username: owner
    autoGeneratePassword: true
    passwordSecretRef: {namespace: default, name: $NAME, key: password}
    skipFinalSnapshot: true
  update: *retag
  look: &rdsTags rds ListTagsForResource ResourceName=$ARN
  drift: &rdsDrift rds RemoveTagsFromResource ResourceName=$ARN&TagKeys.member.1=stage
  gone: rds DescribeDBInstances DBInstanceIdentifier=$NAME

- kind: rds/v1beta1/SubnetGroup
  given: [*vpc, ec2 CreateSubnet VpcId=$vpc&CidrBlock=10.2.1.0/24]
  create: {subnetIds: [$subnet]}
  update: *retag
  look: *rdsTags
  drift: *rdsDrift
  gone: rds DescribeDBSubnetGroups DBSubnetGroupName=$ID

- kind: rds/v1beta1/ParameterGroup
  create: {family: postgres17}
  update: *retag
  look: *rdsTags
  drift: *rdsDrift
  gone: rds DescribeDBParameters DBParameterGroupName=$ID

- kind: sqs/v1beta1/Queue
  create: {name: $NAME}
  update: *retag
  look: 'sqs ListQueueTags {"QueueUrl": "$ID"}'
  drift: 'sqs UntagQueue {"QueueUrl": "$ID", "TagKeys": ["stage"]}'

- kind: sns/v1beta1/Topic
  create: {displayName: first}
  update: {displayName: second}
  look: sns GetTopicAttributes TopicArn=$ARN
  drift: sns SetTopicAttributes TopicArn=$ARN&AttributeName=DisplayName&AttributeValue=drifted

- kind: sns/v1beta1/TopicSubscription
  given: [sns CreateTopic Name=$NAME]
  create:
    topicArn: arn:aws:sns:us-east-1:123456789012:$NAME
    protocol: sqs
    endpoint: arn:aws:sqs:us-east-1:123456789012:inbox
    filterPolicy: '{"stage": ["first"]}'
  update: {filterPolicy: '{"stage": ["second"]}'}
  look: sns GetSubscriptionAttributes SubscriptionArn=$ID
  drift: 'sns SetSubscriptionAttributes SubscriptionArn=$ID&AttributeName=FilterPolicy&AttributeValue={"stage":["drifted"]}'

- kind: dynamodb/v1beta2/Table
  create: {billingMode: PAY_PER_REQUEST, hashKey: id, rangeKey: at, attribute: [{name: id, type: S}, {name: at, type: "N"}]}
  update: *retag
  look: 'dynamodb ListTagsOfResource {"ResourceArn": "$ARN"}'
  drift: 'dynamodb UntagResource {"ResourceArn": "$ARN", "TagKeys": ["stage"]}'
  gone: 'dynamodb DescribeTable {"TableName": "$ID"}'

- kind: kms/v1beta1/Key
  plural: keys
  create: {description: first, deletionWindowInDays: 7}
  update: {description: second}
  look: 'kms DescribeKey {"KeyId": "$ID"}'
  drift: 'kms UpdateKeyDescription {"KeyId": "$ID", "Description": "drifted"}'
  leaves: PendingDeletion

- kind: route53/v1beta1/Zone
  global: true
  create: {name: zone.example.org, comment: first}
  update: {comment: second}
  look: route53 GET /2013-04-01/hostedzone/$ID
  drift: route53 POST /2013-04-01/hostedzone/$ID <UpdateHostedZoneCommentRequest><Comment>drifted</Comment></UpdateHostedZoneCommentRequest>

- kind: route53/v1beta2/Record
  global: true
  given:
    - route53 POST /2013-04-01/hostedzone <CreateHostedZoneRequest><Name>record.example.org</Name><CallerReference>1</CallerReference></CreateHostedZoneRequest>
  create: {zoneId: $zone, name: www.record.example.org, type: CNAME, ttl: 60, records: [first.example.org]}
  update: {records: [second.example.org]}
  mentions: $zone
  look: route53 GET /2013-04-01/hostedzone/$zone/rrset
  drift: >-
    route53 POST /2013-04-01/hostedzone/$zone/rrset <ChangeResourceRecordSetsRequest><ChangeBatch><Changes><Change><Action>UPSERT</Action>
    <ResourceRecordSet><Name>www.record.example.org</Name><Type>CNAME</Type><TTL>60</TTL><ResourceRecords><ResourceRecord>
    <Value>drifted.example.org</Value></ResourceRecord></ResourceRecords></ResourceRecordSet></Change></Changes></ChangeBatch></ChangeResourceRecordSetsRequest>

- kind: secretsmanager/v1beta1/Secret
  create: {name: $NAME, recoveryWindowInDays: 0}
  update: *retag
  look: 'secretsmanager DescribeSecret {"SecretId": "$ID"}'
  drift: 'secretsmanager UntagResource {"SecretId": "$ID", "TagKeys": ["stage"]}'
