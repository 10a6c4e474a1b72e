# A small platform with something in every state, for the dashboard's test and its screenshots.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xapplications.platform.example.org}
spec:
  group: platform.example.org
  names: {kind: XApplication, plural: xapplications}
  claimNames: {kind: Application, plural: applications}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          description: A service with its settings and, if it needs them, a database and a certificate.
          type: object
          properties:
            spec:
              type: object
              required: [image]
              properties:
                image: {type: string, description: The container image to run., example: "example.org/shop:1.4"}
                size: {type: string, description: How much memory each replica gets., enum: [small, medium, large], default: small}
                scaling:
                  type: object
                  description: The bounds of the number of replicas.
                  default: {}
                  properties:
                    min: {type: integer, description: Kept even with no traffic., minimum: 1, default: 2}
                    max: {type: integer, description: Never exceeded., maximum: 50, default: 6}
                database: {type: boolean, description: Adds a PostgreSQL database and its owner.}
                private: {type: boolean, description: Keeps the settings from other users of the machine.}
                tls: {type: boolean, description: Serves the key in the Secret called tls.}
                warmUp: {type: string, description: How long the cache takes to fill., pattern: '^\d+[smh]$', default: 0s}
            status:
              type: object
              properties:
                url: {type: string, description: Where the service answers.}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: application}
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: XApplication}
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef: {name: function-go-templating}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{- $spec := .observed.composite.resource.spec }}
            {{- $name := $spec.claimRef.name }}
            apiVersion: local.monoplane.dev/v1alpha1
            kind: File
            metadata:
              name: {{ $name }}-settings
              annotations: {gotemplating.fn.crossplane.io/composition-resource-name: settings}
            spec:
              forProvider: {path: {{ $name }}/settings.yaml, content: "image: {{ $spec.image }}\nsize: {{ $spec.size }}", mode: "{{ if $spec.private }}0600{{ else }}0644{{ end }}"}
            ---
            apiVersion: nop.crossplane.io/v1alpha1
            kind: NopResource
            metadata:
              name: {{ $name }}-cache
              annotations: {gotemplating.fn.crossplane.io/composition-resource-name: cache}
            spec:
              forProvider:
                conditionAfter: [{time: {{ $spec.warmUp }}, conditionType: Ready, conditionStatus: "True", conditionReason: Available}]
            {{- if $spec.tls }}
            ---
            apiVersion: local.monoplane.dev/v1alpha1
            kind: File
            metadata:
              name: {{ $name }}-key
              annotations: {gotemplating.fn.crossplane.io/composition-resource-name: key}
            spec:
              forProvider: {path: {{ $name }}/tls.key, contentSecretRef: {namespace: {{ $spec.claimRef.namespace }}, name: tls, key: key}}
            {{- end }}
            {{- if $spec.database }}
            ---
            apiVersion: postgresql.sql.crossplane.io/v1alpha1
            kind: Database
            metadata:
              name: {{ $name }}
              annotations: {gotemplating.fn.crossplane.io/composition-resource-name: database}
            spec: {forProvider: {}}
            {{- end }}
    - step: ready
      functionRef: {name: function-auto-ready}
---
apiVersion: postgresql.sql.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: default}
spec:
  credentials: {source: PostgreSQLConnectionSecret, connectionSecretRef: {namespace: platform, name: postgres}}
---
apiVersion: pkg.crossplane.io/v1
kind: Function
metadata: {name: function-auto-ready}
spec: {package: "xpkg.crossplane.io/crossplane-contrib/function-auto-ready:v0.5.0"}
---
apiVersion: pkg.crossplane.io/v1
kind: Function
metadata: {name: function-go-templating}
spec: {package: "xpkg.crossplane.io/crossplane-contrib/function-go-templating:v0.11.0"}
---
apiVersion: monoplane.dev/v1alpha1
kind: ApprovalPolicy
metadata: {name: production}
spec:
  actions: [update, delete]
  selector: {matchLabels: {crossplane.io/claim-name: ledger}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: finance}}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: tls}, stringData: {key: not-a-real-key}}
---
{apiVersion: platform.example.org/v1, kind: Application, metadata: {namespace: shop, name: checkout}, spec: {image: "example.org/checkout:3.2", database: true, tls: true}}
---
{apiVersion: platform.example.org/v1, kind: Application, metadata: {namespace: shop, name: orders}, spec: {image: "example.org/orders:1.9", database: true}}
---
{apiVersion: platform.example.org/v1, kind: Application, metadata: {namespace: shop, name: storefront}, spec: {image: "example.org/storefront:7.0", tls: true}}
---
{apiVersion: platform.example.org/v1, kind: Application, metadata: {namespace: shop, name: search}, spec: {image: "example.org/search:2.1", warmUp: 9h}}
---
{apiVersion: platform.example.org/v1, kind: Application, metadata: {namespace: finance, name: ledger}, spec: {image: "example.org/ledger:4.0"}}
---
{apiVersion: platform.example.org/v1, kind: Application, metadata: {namespace: finance, name: invoices}, spec: {image: "example.org/invoices:1.1", tls: true}}
---
{apiVersion: local.m.monoplane.dev/v1alpha1, kind: Directory, metadata: {namespace: finance, name: reports}, spec: {forProvider: {path: reports}}}
