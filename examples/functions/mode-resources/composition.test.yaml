name: the limit is in megabytes, next to the claim
xr: claim.yaml
expect:
  resources:
    limits:
      metadata: {namespace: default}
      data: {megabytes: "2048"}
