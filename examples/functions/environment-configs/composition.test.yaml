name: the domain is that of the stage
xr: xr.yaml
required: stages.yaml
expect:
  resources:
    record:
      data: {host: shop, domain: staging.example.org}
---
name: a stage must have a config
xr: xr.yaml
expect:
  error: step "environment"
