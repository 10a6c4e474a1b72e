# What the fault test and the churn test claim. Every edit raises size, which each external resource shows.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xstacks.soak.example.org}
spec:
  group: soak.example.org
  names: {kind: XStack, plural: xstacks}
  claimNames: {kind: Stack, plural: stacks}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                name: {type: string}
                namespace: {type: string}
                size: {type: integer}
                schema: {type: boolean}
                rotatedAt: {type: string}
                block: {type: integer}
---
apiVersion: postgresql.sql.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: default}
spec:
  sslMode: disable
  credentials:
    source: PostgreSQLConnectionSecret
    connectionSecretRef: {namespace: default, name: postgresql}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: db}
spec:
  compositeTypeRef: {apiVersion: soak.example.org/v1, kind: XStack}
  writeConnectionSecretsToNamespace: monoplane-system
  pipeline:
    - {step: report, functionRef: {name: reporter}}
    - step: resources
      functionRef: {name: function-go-templating}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{ $name := .observed.composite.resource.metadata.name }}
            {{ $spec := .observed.composite.resource.spec }}
            ---
            apiVersion: postgresql.sql.crossplane.io/v1alpha1
            kind: Role
            metadata:
              annotations:
                {{ setResourceNameAnnotation "role" }}
                crossplane.io/external-name: {{ $name }}
            spec:
              forProvider:
                privileges: {login: true}
                connectionLimit: {{ $spec.size }}
                {{ with $spec.rotatedAt }}passwordRotationTrigger: {{ quote . }}{{ end }}
              writeConnectionSecretToRef: {namespace: monoplane-system, name: role-{{ $name }} }
            ---
            apiVersion: postgresql.sql.crossplane.io/v1alpha1
            kind: Database
            metadata:
              annotations:
                {{ setResourceNameAnnotation "database" }}
                crossplane.io/external-name: {{ $name }}
            spec:
              forProvider:
                connectionLimit: {{ $spec.size }}
                ownerSelector: {matchControllerRef: true}
            ---
            apiVersion: postgresql.sql.crossplane.io/v1alpha1
            kind: Grant
            metadata:
              annotations:
                {{ setResourceNameAnnotation "grant" }}
            spec:
              forProvider:
                privileges: [ALL]
                revokePublicOnDb: true
                roleSelector: {matchControllerRef: true}
                databaseSelector: {matchControllerRef: true}
            {{ if $spec.schema }}
            ---
            apiVersion: postgresql.sql.crossplane.io/v1alpha1
            kind: Schema
            metadata:
              annotations:
                {{ setResourceNameAnnotation "schema" }}
                crossplane.io/external-name: {{ $name }}
            spec:
              forProvider:
                roleSelector: {matchControllerRef: true}
                databaseSelector: {matchControllerRef: true}
            {{ end }}
            {{ with getComposedConnectionDetails . "role" }}
            ---
            apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
            kind: CompositeConnectionDetails
            data: {{ toJson . }}
            {{ end }}
    - {step: ready, functionRef: {name: function-auto-ready}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: net}
spec:
  compositeTypeRef: {apiVersion: soak.example.org/v1, kind: XStack}
  pipeline:
    - {step: report, functionRef: {name: reporter}}
    - step: resources
      functionRef: {name: function-go-templating}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{ $name := .observed.composite.resource.metadata.name }}
            {{ $spec := .observed.composite.resource.spec }}
            ---
            apiVersion: ec2.aws.upbound.io/v1beta1
            kind: VPC
            metadata:
              annotations:
                {{ setResourceNameAnnotation "vpc" }}
            spec:
              forProvider:
                region: us-east-1
                cidrBlock: 10.0.0.0/16
                tags: {size: {{ quote $spec.size }} }
            ---
            apiVersion: ec2.aws.upbound.io/v1beta1
            kind: Subnet
            metadata:
              annotations:
                {{ setResourceNameAnnotation "subnet" }}
                monoplane.dev/replace: allow
            spec:
              forProvider:
                region: us-east-1
                cidrBlock: 10.0.{{ $spec.block }}.0/24
                vpcIdSelector: {matchControllerRef: true}
                tags: {size: {{ quote $spec.size }} }
            ---
            apiVersion: ec2.aws.upbound.io/v1beta1
            kind: SecurityGroup
            metadata:
              annotations:
                {{ setResourceNameAnnotation "group" }}
            spec:
              forProvider:
                region: us-east-1
                name: {{ $name }}
                description: For a test
                vpcIdSelector: {matchControllerRef: true}
                tags: {size: {{ quote $spec.size }} }
            ---
            apiVersion: iam.aws.upbound.io/v1beta1
            kind: Role
            metadata:
              annotations:
                {{ setResourceNameAnnotation "role" }}
            spec:
              forProvider:
                description: {{ quote $spec.size }}
                assumeRolePolicy: '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}]}'
    - {step: ready, functionRef: {name: function-auto-ready}}
