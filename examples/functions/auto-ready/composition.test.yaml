name: it is not ready while its file is not
xr: xr.yaml
observed:
  page:
    status:
      conditions: [{type: Ready, status: "False"}]
expect:
  xr:
    status:
      conditions: [{type: Ready, status: "False", message: "Unready resources: page"}]
---
name: it is ready once its file is
xr: xr.yaml
observed:
  page:
    status:
      conditions: [{type: Ready, status: "True"}]
expect:
  xr:
    status:
      conditions: [{type: Ready, status: "True"}]
