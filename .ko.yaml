# It has root certificates and a user that is not root, and nothing else.
defaultBaseImage: gcr.io/distroless/static-debian12:nonroot
defaultPlatforms: [linux/amd64, linux/arm64]
builds:
  - id: monoplane
    main: ./cmd/monoplane
    ldflags: [-s, -w]
