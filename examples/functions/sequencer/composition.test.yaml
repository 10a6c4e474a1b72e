name: the announcement waits for the manifest
xr: xr.yaml
expect:
  resources:
    manifest: {}
    announcement: null
  assert:
    - has(held.announcement)
---
name: the announcement follows once the manifest is ready
xr: xr.yaml
observed:
  manifest:
    status:
      conditions: [{type: Ready, status: "True"}]
expect:
  resources:
    announcement:
      data: {version: v1.4.0}
