name: a website is a folder with a page and a style
xr: claim.yaml
expect:
  resources:
    folder:
      spec:
        forProvider: {path: default/hello}
  assert:
    - resources.page.spec.forProvider.content.contains("<h1>Hello from Monoplane</h1>")
    - 'resources.style.spec.forProvider.content.contains("background: white")'
---
name: the status says where the page is
xr: claim.yaml
observed:
  page:
    status:
      atProvider: {path: default/hello/index.html}
expect:
  xr:
    status: {page: default/hello/index.html}
---
name: a greeting cannot hold HTML
xr:
  apiVersion: quickstart.example.org/v1alpha1
  kind: Website
  metadata: {name: hello}
  spec: {greeting: <script>}
expect:
  error: spec.greeting
