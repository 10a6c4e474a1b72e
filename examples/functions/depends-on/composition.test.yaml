name: the marker waits for the script
xr: xr.yaml
expect:
  resources:
    script: {}
    marker: null
  assert:
    - has(held.marker)
---
name: the marker follows once the script is ready
xr: xr.yaml
observed:
  script:
    status:
      conditions: [{type: Ready, status: "True"}]
expect:
  resources:
    marker:
      data: {revision: add-orders}
