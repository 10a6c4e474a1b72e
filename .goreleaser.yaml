# 'make release' writes the archives of the current tag to dist/. The version in the binary is the one that Go records.
version: 2
project_name: monoplane

builds:
  - main: ./cmd/monoplane
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      # Each platform links its own modules.
      post:
        - cmd: scripts/notices dist/notices/{{ .Os }}_{{ .Arch }}/THIRD_PARTY_NOTICES.txt
          env: [CGO_ENABLED=0, "GOOS={{ .Os }}", "GOARCH={{ .Arch }}"]

archives:
  - name_template: "monoplane_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    files:
      - LICENSE
      - {src: "dist/notices/{{ .Os }}_{{ .Arch }}/THIRD_PARTY_NOTICES.txt", strip_parent: true}
      - README.md
      - CONTRIBUTING.md
      - docs
      - examples
      - integrations
      - charts

checksum:
  name_template: checksums.txt

changelog:
  disable: true
release:
  disable: true
