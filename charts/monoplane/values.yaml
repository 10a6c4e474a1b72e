# The image, as `make image` prints it.
image: ""
imagePullSecrets: []

# One replica leads. All of them answer the API server.
replicas: 2

# More flags for `monoplane controller`, such as --poll-interval=5m.
args: []
env: []

# How long a stopping leader may take to finish and record external changes.
terminationGracePeriodSeconds: 1800

serviceAccount:
  # For a cloud's workload identity.
  annotations: {}

sharedVolume:
  # A ReadWriteMany PersistentVolumeClaim. Without one, Workspaces and provider local are switched off.
  claimName: ""

# More rights, for kinds that Compositions or Objects make, or that functions read.
extraRules: []

extraVolumes: []
extraVolumeMounts: []

resources:
  requests: {cpu: 100m, memory: 256Mi}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}

podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
