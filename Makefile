# Without debug information, linking the API server takes half as long.
LDFLAGS := -s -w
# A static binary needs no C compiler, and runs in an empty image.
export CGO_ENABLED := 0
# As images and releases are built, so that all of them share one compile.
export GOFLAGS += -trimpath
PROVIDERS := aws google azurerm random random-old tls postgresql github local external kubernetes

.PHONY: build image release test race soak bench lint generate check-generated

build:
	go build -ldflags='$(LDFLAGS)' -o bin/monoplane ./cmd/monoplane

# Pushes to $KO_DOCKER_REPO, and prints only the image's reference.
image:
	@scripts/install-tools ko >&2
	@GOOS=linux scripts/notices cmd/monoplane/kodata/THIRD_PARTY_NOTICES.txt
	@.tools/ko/bin/ko build --bare ./cmd/monoplane

# Writes the archives of the current tag to dist/.
release:
	scripts/install-tools goreleaser
	.tools/goreleaser/bin/goreleaser release --clean

test:
	scripts/install-tools gotestsum goreleaser kubectl kubernetes helm ko bubblewrap chromium cosign postgresql mysql mariadb moto opentofu prometheus $(addprefix terraform-provider-,$(PROVIDERS))
	.tools/gotestsum/bin/gotestsum --format pkgname -- -ldflags='$(LDFLAGS)' -vet=off -parallel 4 -timeout 45m ./...

# Takes about fifteen minutes. BENCH='--rows start,compose' picks rows.
bench: build
	scripts/install-tools postgresql
	go run ./bench $(BENCH)

# The long forms of the tests in docs/faults.md.
FAULTS ?= 1000
SEED ?= 1
soak:
	scripts/install-tools postgresql moto terraform-provider-aws
	go test -ldflags='$(LDFLAGS)' -vet=off -v -timeout 12h ./test/e2e -run '^TestFaults$$' -soak.faults $(FAULTS) -soak.seed $(SEED)
	go test -ldflags='$(LDFLAGS)' -vet=off -v -timeout 12h ./test/e2e -run '^TestChurn$$' -churn.hours 24 -churn.claims 20

# After test, which installs the programs.
race:
	scripts/test-races

lint:
	scripts/install-tools golangci-lint
	.tools/golangci-lint/bin/golangci-lint run ./...
	go vet ./...

generate:
	go generate ./...

check-generated:
	scripts/check-generated
