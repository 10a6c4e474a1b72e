name: only the team's own contacts are listed
xr: xr.yaml
required:
  - contacts.yaml
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: search-desk, namespace: default, labels: {contact-for: search}}
    data: {email: search@example.org}
expect:
  resources:
    rota:
      data: {day-desk: day@example.org, night-desk: night@example.org, search-desk: null}
