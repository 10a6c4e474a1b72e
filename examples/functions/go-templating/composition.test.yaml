name: each region is a wave
xr: xr.yaml
expect:
  xr:
    status: {first: north}
  assert:
    - size(resources) == 2
    - resources.all(name, resources[name].data.region == name)
    - resources.south.data.wave == "2"
---
name: a region that is no longer listed goes
xr: xr.yaml
observed:
  west: {apiVersion: v1, kind: ConfigMap, metadata: {name: shop-west}}
expect:
  assert:
    - has(removed.west)
---
name: a rollout needs a region
xr:
  apiVersion: go-templating.example.org/v1
  kind: Rollout
  metadata: {name: blog}
  spec: {regions: []}
expect:
  error: a rollout needs a region
