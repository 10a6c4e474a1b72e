---
apiVersion: patch-and-transform.example.org/v1
kind: Cache
metadata:
  name: shop
  namespace: default
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: Ready
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  file: default/shop-cache.conf
---
apiVersion: local.m.monoplane.dev/v1alpha1
kind: File
metadata:
  annotations:
    crossplane.io/composition-resource-name: settings
  generateName: shop-
  labels:
    crossplane.io/composite: shop
  name: shop-1beb158ccf60
  namespace: default
  ownerReferences:
  - apiVersion: patch-and-transform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Cache
    name: shop
    uid: 2ce7f13d-f5c6-5ebd-b9af-6697c1924a46
spec:
  forProvider:
    content: maxmemory 1gb
    path: shop-cache.conf
