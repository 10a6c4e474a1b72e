package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/registry"
)

const functionStream = "{apiVersion: meta.pkg.crossplane.io/v1, kind: Function, metadata: {name: reporter}}"

// fixtureImages are by their program's path, since each takes a while to compress.
var fixtureImages sync.Map

func fixtureImage(t *testing.T, build func() (string, error)) v1.Image {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the programs are built for this machine, and images need Linux")
	}
	path, err := build()
	noError(t, err)
	image, known := fixtureImages.Load(path)
	if !known {
		image, _ = fixtureImages.LoadOrStore(path, registry.Binary(t, path))
	}
	return image.(v1.Image)
}

// scriptImage has a shell script as its entry point. The shell and its libraries are this machine's, at paths that
// only the image has. The script can run the function as /program.
func scriptImage(t *testing.T, script string, withFunction bool) v1.Image {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("images need Linux")
	}
	const home = "opt/only-in-the-image/"
	file := func(name, source string) registry.File {
		content, err := os.ReadFile(source)
		noError(t, err)
		return registry.File{Name: name, Content: content}
	}
	files := []registry.File{file(home+"bin/sh", program(t, "bash")), {Name: "entry", Content: []byte("#!/" + home + "bin/sh\n" + script + "\n")}}
	needed, err := runProgram(nil, "", program(t, "ldd"), program(t, "bash"))
	noError(t, err)
	for _, match := range regexp.MustCompile(`(=> )?(/\S+) \(`).FindAllStringSubmatch(needed, -1) {
		if loader := match[1] == ""; loader {
			files = append(files, file(match[2][1:], match[2]))
		} else {
			files = append(files, file(home+"lib/"+filepath.Base(match[2]), match[2]))
		}
	}
	layers := []v1.Layer{registry.Layer(t, files...)}
	if withFunction {
		more, err := fixtureImage(t, buildReporter).Layers()
		noError(t, err)
		layers = append(layers, more...)
	}
	return registry.Image(t, v1.Config{Entrypoint: []string{"/entry"}, Env: []string{"LD_LIBRARY_PATH=/" + home + "lib"}}, layers...)
}

// A board is the external system of the provider in test/fixtures.
type board struct {
	url     string
	mu      sync.Mutex
	texts   map[string]string
	created int
}

func newBoard(t *testing.T) *board {
	b := &board{texts: map[string]string{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		b.mu.Lock()
		defer b.mu.Unlock()
		switch text, found := b.texts[request.URL.Path]; {
		case request.Method == http.MethodPost:
			b.texts[request.URL.Path] = string(body)
			b.created++
		case !found:
			http.NotFound(w, request)
		case request.Method == http.MethodPut:
			b.texts[request.URL.Path] = string(body)
		case request.Method == http.MethodDelete:
			delete(b.texts, request.URL.Path)
		default:
			_, _ = io.WriteString(w, text)
		}
	}))
	t.Cleanup(server.Close)
	b.url = server.URL
	return b
}

func (b *board) await(t *testing.T, want string) {
	t.Helper()
	eventually(t, func() error {
		b.mu.Lock()
		defer b.mu.Unlock()
		if got := fmt.Sprintf("%v after %d created", b.texts, b.created); got != want {
			return fmt.Errorf("the board has %s, want %s", got, want)
		}
		return nil
	})
}

// programs installs packages that run, on a plane in either mode.
type programs struct {
	*testPlane
	registry *registry.Registry
}

func runtimeConfig(name, podSpec string) string {
	return fmt.Sprintf(`{apiVersion: pkg.crossplane.io/v1beta1, kind: DeploymentRuntimeConfig, metadata: {name: %s},
  spec: {deploymentTemplate: {spec: {selector: {}, template: {spec: {%s}}}}}}`, name, podSpec)
}

// install gives a package a runtime config of its name with the arguments, and with those that the cluster's stand-in needs.
func (p programs) install(t *testing.T, kind, name, reference string, args ...string) *unstructured.Unstructured {
	t.Helper()
	if p.cluster != nil {
		args = append(args, map[string]string{"Function": `"--address=$(POD_IP):9443"`, "Provider": `"--host=$(POD_IP)"`}[kind])
	}
	p.apply(t, "", runtimeConfig(name, fmt.Sprintf("containers: [{name: package-runtime, args: [%s]}]", strings.Join(args, ", "))))
	return p.apply(t, "", fmt.Sprintf("{apiVersion: pkg.crossplane.io/v1, kind: %s, metadata: {name: %s}, spec: {package: %q, runtimeConfigRef: {name: %[2]s}}}", kind, name, reference))[0]
}

func (p programs) pushNotes(t *testing.T, tag string) string {
	t.Helper()
	stream := repositoryFile(t, "test", "fixtures", "provider", "package.yaml")
	return p.registry.PushWithRuntime(t, "acme/provider-notes:"+tag, "# "+tag+"\n"+stream, fixtureImage(t, buildNotes))
}

// revision waits for a package to have a current revision other than the given ones.
func (p programs) revision(t *testing.T, installed *unstructured.Unstructured, not ...*unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	current := p.waitFor(t, installed, func(current *unstructured.Unstructured) error {
		if name := fieldOf(current, "status", "currentRevision"); name == "" || len(not) > 0 && name == not[0].GetName() {
			return fmt.Errorf("the current revision is %q", name)
		}
		return nil
	})
	return objectRef("pkg.crossplane.io/v1", installed.GetKind()+"Revision", "", fieldOf(current, "status", "currentRevision"))
}

// awaitLog returns what a package has printed, once that holds all the parts.
func (p programs) awaitLog(t *testing.T, name string, parts ...string) (text string) {
	t.Helper()
	eventually(t, func() (err error) {
		if p.cluster != nil {
			text = p.cluster.Logs("monoplane-system/"+name, 0)
		} else if text, err = p.monoplane("logs", name); err != nil {
			return err
		}
		return holdsAll(text, parts)
	})
	return text
}

func noteManifest(name, text string) string {
	return fmt.Sprintf("{apiVersion: notes.example.org/v1, kind: Note, metadata: {name: %s}, spec: {forProvider: {text: %q}}}", name, text)
}
