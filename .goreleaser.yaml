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

archives:
  - name_template: "monoplane_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    files: [LICENSE, README.md, CONTRIBUTING.md, docs, examples, integrations, charts]

checksum:
  name_template: checksums.txt

changelog:
  disable: true
release:
  disable: true
