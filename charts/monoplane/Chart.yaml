apiVersion: v2
name: monoplane
description: A control plane for infrastructure that serves Crossplane's APIs
type: application
version: 0.1.0
# The webhooks need match conditions, and the Pods a sleep before they stop.
kubeVersion: ">=1.30.0-0"
