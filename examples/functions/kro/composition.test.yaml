name: the index waits for the page's path
xr: xr.yaml
expect:
  resources:
    page:
      spec:
        forProvider: {path: shop-bulletin.txt, content: New opening hours}
    index: null
---
name: the index names the page
xr: xr.yaml
observed:
  page:
    status:
      atProvider: {path: default/shop-bulletin.txt}
  index: {}
expect:
  xr:
    status: {index: shop-bulletins}
  resources:
    index:
      data: {latest: default/shop-bulletin.txt}
