name: a cache is small by default
xr:
  apiVersion: patch-and-transform.example.org/v1
  kind: Cache
  metadata: {name: blog}
  spec: {}
expect:
  resources:
    settings:
      spec:
        forProvider: {path: blog-cache.conf, content: maxmemory 64mb}
---
name: it is ready once its file is
xr: xr.yaml
observed:
  settings:
    status:
      atProvider: {path: default/shop-cache.conf}
      conditions: [{type: Ready, status: "True"}]
expect:
  xr:
    status:
      file: default/shop-cache.conf
      conditions: [{type: Ready, status: "True"}]
  golden: ready.golden.yaml
---
name: there are only two sizes
xr:
  apiVersion: patch-and-transform.example.org/v1
  kind: Cache
  metadata: {name: blog}
  spec: {size: huge}
expect:
  error: 'spec.size: Unsupported value: "huge"'
