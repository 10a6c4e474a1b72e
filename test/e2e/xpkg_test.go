package e2e

import (
	"os"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/monoplane/monoplane/test/registry"
)

func scriptRegistry(script *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 0 && len(args) != 2 {
		script.Fatalf("usage: registry [USER PASSWORD]")
	}
	args = append(args, "", "")
	r := registry.StartPrivate(script.Value(scriptTest{}).(testing.TB), args[0], args[1])
	script.Setenv("REGISTRY", r.Host)
	script.Check(os.MkdirAll(script.MkAbs("docker"), 0o700))
	script.Check(os.WriteFile(script.MkAbs("docker/config.json"), r.DockerConfig(), 0o600))
}

func scriptRuntime(script *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		script.Fatalf("usage: runtime ARCHITECTURE FILE")
	}
	script.Check(saveRuntimeImage(script.Value(scriptTest{}).(testing.TB), args[0], script.MkAbs(args[1])))
}

func saveRuntimeImage(t testing.TB, architecture, path string) error {
	program := registry.Layer(t, registry.File{Name: "program", Content: []byte(architecture)})
	return tarball.WriteToFile(path, nil, registry.ImageFor(t, architecture, v1.Config{Entrypoint: []string{"/program"}}, program))
}

func TestThePageOnXpkgCanBeFollowed(t *testing.T) {
	t.Parallel()
	p, r, dir := startPlane(t), registry.Start(t), t.TempDir()
	for _, architecture := range []string{"amd64", "arm64"} {
		noError(t, saveRuntimeImage(t, architecture, dir+"/"+architecture+".tar"))
	}
	for _, block := range codeBlocks(t, "docs/xpkg.md") {
		env := append(isolatedEnv(p.home), "KUBECONFIG="+p.kubeconfig, "DIR="+dir)
		shell(t, env, "cd \"$DIR\"\n"+strings.ReplaceAll(block.script(), "registry.example.com", r.Host))
	}
}
