resources: [../base]
namePrefix: staging-
patches:
  - target: {kind: Website}
    patch: |
      - {op: add, path: /spec/theme, value: dark}
