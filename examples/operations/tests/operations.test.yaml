name: the census counts namespaces and nothing else
operation: ../once.yaml
required:
  - {apiVersion: v1, kind: Namespace, metadata: {name: default}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: other, namespace: shop}}
expect:
  resources:
    census:
      data: {namespaces: "2"}
---
name: the nightly token has 32 letters and digits
operation: ../nightly.yaml
expect:
  assert:
    - resources.token.stringData.token.matches("^[A-Za-z0-9]{32}$")
---
name: a watched ConfigMap gets the checksum of its data
operation: ../on-change.yaml
watched:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: settings, namespace: shop, uid: made-up}
  data: {colour: red}
expect:
  resources:
    watched:
      metadata:
        name: settings
        namespace: shop
        annotations: {example.org/checksum: 6a7b7f4aa87b539d0f0c42a6bbb759c3c4879c25f3f4e94955e53f40252ed8bf}
---
name: nothing is applied once the watched ConfigMap is deleted
operation: ../on-change.yaml
expect:
  assert:
    - size(resources) == 0
