resources: [website.yaml]
