package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// localManifest is a namespaced File or Directory. The parameters are the inside of a YAML flow mapping.
func localManifest(kind, name, parameters string) string {
	return fmt.Sprintf("{apiVersion: local.m.monoplane.dev/v1alpha1, kind: %s, metadata: {name: %s}, spec: {forProvider: {%s}}}", kind, name, parameters)
}

func (c *testClient) readyLocal(t testing.TB, namespace, kind, name, parameters string) *unstructured.Unstructured {
	t.Helper()
	return c.waitCondition(t, c.apply(t, namespace, localManifest(kind, name, parameters))[0], "Ready", "True")
}

func waitLocalFile(t testing.TB, path, content string, mode fs.FileMode) {
	t.Helper()
	eventually(t, func() error {
		info, err := os.Lstat(path)
		if err != nil {
			return err
		}
		data, err := os.ReadFile(path)
		if err == nil && (string(data) != content || info.Mode() != mode) {
			err = fmt.Errorf("%s holds %q with mode %s, want %q with %s", path, data, info.Mode(), content, mode)
		}
		return err
	})
}

func wantNoLocalFile(t testing.TB, path string) {
	t.Helper()
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("%s: got %v, want it not to exist", path, err)
	}
}

func TestLocalDriftIsUndoneByWatch(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	file := p.apply(t, ns, `
apiVersion: local.m.monoplane.dev/v1alpha1
kind: File
metadata:
  name: watched
  annotations: {crossplane.io/poll-interval: 24h}
spec:
  forProvider: {path: a/b/watched.txt, content: right}`)[0]
	p.waitCondition(t, file, "Ready", "True")
	home := filepath.Join(p.localRoot(), ns)
	path := filepath.Join(home, "a", "b", "watched.txt")

	for _, harm := range []func() error{
		func() error { return os.WriteFile(path, []byte("wrong"), 0o600) },
		func() error { return os.Remove(path) },
		func() error { return os.Chmod(path, 0) },
		func() error { return os.Rename(path, path+".old") },
		func() error { return os.Rename(filepath.Join(home, "a"), filepath.Join(home, "moved")) },
		func() error { return os.WriteFile(path, []byte("wrong again"), 0o600) },
		func() error { _ = os.RemoveAll(home); return nil }, // It fails if the file comes back first.
		func() error { return os.Remove(path) },
	} {
		noError(t, harm())
		waitLocalFile(t, path, "right", 0o644)
	}
	p.waitEvent(t, file, "UpdatedExternalResource", "drift", "spec.forProvider.content")

	p.delete(t, file)
	p.waitGone(t, file)
	wantNoLocalFile(t, path)
}

func TestLocalContentFromASecret(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	secret := p.apply(t, ns, "{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {pem: first-secret}}")[0]
	file := p.readyLocal(t, ns, "File", "key", "contentSecretRef: {name: key, key: pem}")
	path := filepath.Join(p.localRoot(), ns, "key")
	waitLocalFile(t, path, "first-secret", 0o600)

	p.patch(t, secret, "stringData: {pem: second-secret}")
	waitLocalFile(t, path, "second-secret", 0o600)
	p.waitEvent(t, file, "Updated spec.forProvider.contentSecretRef")
	if shown := fmt.Sprint(p.get(t, file), p.events(t, file), p.logs()); strings.Contains(shown, "first-secret") || strings.Contains(shown, "second-secret") {
		t.Errorf("the content is shown in: %s", shown)
	}
	p.patch(t, file, "spec: {forProvider: {content: too}}")
	p.waitCondition(t, file, "Synced", "False", "both content and contentSecretRef")
}

func TestLocalStaysInItsFolder(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns, neighbour, outside := p.namespace(t), p.namespace(t), t.TempDir()
	p.readyLocal(t, neighbour, "File", "theirs", "content: theirs")
	p.readyLocal(t, ns, "File", "first", "")
	home := filepath.Join(p.localRoot(), ns)
	noError(t, os.WriteFile(filepath.Join(outside, "theirs"), []byte("theirs"), 0o600))
	for name, target := range map[string]string{"out": outside, "over": "../" + neighbour, "link": filepath.Join(outside, "theirs")} {
		noError(t, os.Symlink(target, filepath.Join(home, name)))
	}

	for i, c := range [][3]string{
		{"File", "path: ../" + neighbour + "/theirs", "outside the local root"},
		{"File", "path: " + filepath.Join(outside, "theirs"), "outside the local root"},
		{"File", "path: theirs, directory: ../" + neighbour, "spec.forProvider.directory"},
		{"File", "path: out/theirs", "symbolic link"},
		{"File", "path: over/theirs", "symbolic link"},
		{"File", "path: link", "symbolic link"},
		{"Directory", "path: out", "symbolic link"},
		{"Directory", "path: out/new", "symbolic link"},
		{"Directory", "path: '.'", "names the folder"},
	} {
		object := p.apply(t, ns, localManifest(c[0], fmt.Sprint("escape", i), c[1]+", mode: '0777'"))[0]
		p.waitCondition(t, object, "Synced", "False", c[2])
		p.delete(t, object)
		p.waitGone(t, object)
	}
	waitLocalFile(t, filepath.Join(outside, "theirs"), "theirs", 0o600)
	waitLocalFile(t, filepath.Join(p.localRoot(), neighbour, "theirs"), "theirs", 0o644)
	wantNoLocalFile(t, filepath.Join(outside, "new"))
}

func TestLocalDirectoryKeepsFilesThatItDoesNotOwn(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	directory := p.readyLocal(t, ns, "Directory", "site", "")
	p.patch(t, directory, "metadata: {annotations: {crossplane.io/poll-interval: 24h}}")
	file := p.readyLocal(t, ns, "File", "page", "directoryRef: {name: site}, path: docs/page.html")
	stray := filepath.Join(p.localRoot(), ns, "site", "notes.txt")
	noError(t, os.WriteFile(stray, []byte("mine"), 0o600))

	p.delete(t, directory)
	p.waitCondition(t, directory, "Ready", "False", "Deleting", "File "+ns+"/page")
	p.delete(t, file)
	p.waitCondition(t, directory, "Synced", "False", `still holds "notes.txt"`)
	waitLocalFile(t, stray, "mine", 0o600)

	noError(t, os.Remove(stray))
	p.waitGone(t, directory)
	wantNoLocalFile(t, filepath.Dir(stray))
}

func TestLocalPathChangeIsAReplacement(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	file := p.readyLocal(t, ns, "File", "moving", "path: old, content: text")
	p.patch(t, file, "spec: {forProvider: {path: new}}")
	p.waitCondition(t, file, "Synced", "False", "monoplane.dev/replace: allow")
	wantNoLocalFile(t, filepath.Join(p.localRoot(), ns, "new"))

	p.patch(t, file, "metadata: {annotations: {monoplane.dev/replace: allow}}")
	waitLocalFile(t, filepath.Join(p.localRoot(), ns, "new"), "text", 0o644)
	wantNoLocalFile(t, filepath.Join(p.localRoot(), ns, "old"))

	p.waitCondition(t, p.apply(t, ns, `{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: vague},
  spec: {forProvider: {}, initProvider: {path: elsewhere}}}`)[0], "Synced", "False", "belong in spec.forProvider")
}
