package e2e

import (
	"archive/tar"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
)

// TestTheClusterDocsCanBeFollowed builds the image with ko, on an empty base, and runs the chart with it.
func TestTheClusterDocsCanBeFollowed(t *testing.T) {
	t.Parallel()
	program(t, "ko")
	c := startCluster(t)
	images := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(images.Close)
	host := strings.TrimPrefix(images.URL, "http://")
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"}})
	noError(t, err)
	noError(t, crane.Push(base, host+"/base"))

	var script strings.Builder
	for _, block := range codeBlocks(t, "docs/cluster.md") {
		script.WriteString(strings.ReplaceAll(block.script(), "registry.example.org", host))
	}
	command := exec.CommandContext(t.Context(), "bash", "-ec", script.String())
	command.Dir = repository
	command.Env = append(c.env(), "KO_DEFAULTBASEIMAGE="+host+"/base", "KO_DEFAULTPLATFORMS=linux/"+runtime.GOARCH,
		"PATH="+strings.Join([]string{filepath.Dir(program(t, "helm")), filepath.Dir(program(t, "kubectl")), os.Getenv("PATH")}, ":"))
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOENV"} {
		value, err := runProgram(os.Environ(), "", "go", "env", name)
		noError(t, err)
		command.Env = append(command.Env, name+"="+strings.TrimSpace(value))
	}
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	wantText(t, string(output), "monoplane/monoplane-", "hello condition met", `release "monoplane" uninstalled`)

	built, err := crane.Pull(host + "/monoplane")
	noError(t, err)
	files := mutate.Extract(built)
	defer files.Close()
	for entries := tar.NewReader(files); ; {
		entry, err := entries.Next()
		if err != nil {
			t.Fatalf("the image has no notices: %v", err)
		} else if strings.HasSuffix(entry.Name, "var/run/ko/THIRD_PARTY_NOTICES.txt") {
			break
		}
	}
}
