package logs

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func FuzzANameStaysInItsFolder(f *testing.F) {
	for _, text := range []string{"notes", "Providers.pkg.crossplane.io/notes", "function/../x", "function/", "pod/x"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name, err := ParseName(text)
		if _, file := Folder("/logs").files(name); err == nil && filepath.Base(filepath.Dir(file)) != name.Package {
			t.Errorf("%q leads to %s", text, file)
		}
	})
}

func TestLastLines(t *testing.T) {
	for _, test := range []struct {
		text  string
		lines int
		want  string
	}{{"a\nb\nc\n", 2, "b\nc\n"}, {"a\nb", 1, "b"}, {"a\n", 5, "a\n"}, {"a\n", 0, ""}, {"", 1, ""}} {
		if got := string(lastLines([]byte(test.text), test.lines)); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

// serve returns a client of an API server that has the given core resource.
func serve(t *testing.T, resource string, mux *http.ServeMux) kubernetes.Interface {
	mux.HandleFunc("/api/v1", answer(`{"resources": [{"name": "`+resource+`"}]}`))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return kubernetes.NewForConfigOrDie(&rest.Config{Host: server.URL, QPS: -1})
}

func answer(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, text)
	}
}

func TestALogIsBoundedAndCanBeFollowedAcrossFiles(t *testing.T) {
	folder, name, mux := Folder(t.TempDir()), Name{Kind: Function, Package: "naming"}, http.NewServeMux()
	serving, stop := context.WithCancel(t.Context())
	defer stop()
	mux.Handle(Path+"/", folder.Handler(serving))
	client := serve(t, "secrets", mux)
	log, err := folder.Append(name)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()

	followed, to := io.Pipe()
	go func() {
		to.CloseWithError(Print(t.Context(), client, Request{Name: Name{Package: "naming"}, Follow: true, Tail: -1}, to))
	}()
	for _, letter := range []byte("abcde") {
		written, read := bytes.Repeat([]byte{letter}, maxFile/2), make([]byte, maxFile/2)
		_, _ = log.Write(written)
		if _, err := io.ReadFull(followed, read); err != nil || !bytes.Equal(read, written) {
			t.Fatalf("%c was not followed: %v", letter, err)
		}
	}
	stop()
	if more, err := io.ReadAll(followed); err != nil || len(more) > 0 {
		t.Errorf("following ends with %d bytes and %v", len(more), err)
	}

	var kept bytes.Buffer
	if err := Print(t.Context(), client, Request{Name: name, Tail: -1}, &kept); err != nil || string(slices.Compact(kept.Bytes())) != "cde" {
		t.Errorf("got %d bytes and %v", kept.Len(), err)
	}
	if files, _ := os.ReadDir(filepath.Join(string(folder), "function", "naming")); len(files) != 2 {
		t.Errorf("there are %d files", len(files))
	}
}

func TestInAClusterThePodsAreRead(t *testing.T) {
	pod := func(name, label, revision string) string {
		return fmt.Sprintf(`{"metadata": {"name": %q, "labels": {"pkg.crossplane.io/provider": %q, "pkg.crossplane.io/revision": "%s-0123456789ab"}}}`, name, label, revision)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/v1/namespaces/closed/pods", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "not for you", http.StatusForbidden) })
	mux.HandleFunc("/api/v1/namespaces/system/pods", answer(`{"items": [`+pod("a", "notes", "notes")+","+pod("b", "older", "notes")+","+pod("c", "other", "other")+"]}"))
	mux.HandleFunc("/api/v1/namespaces/system/pods/{name}/log", func(w http.ResponseWriter, request *http.Request) { fmt.Fprintln(w, request.URL.RawQuery) })
	client := serve(t, "pods", mux)

	const query = "container=package-runtime&follow=true&tailLines=3\n"
	for name, want := range map[string]string{"other": query, "notes": "[a] " + query + "[b] " + query, "absent": "not for you"} {
		var printed strings.Builder
		err := Print(t.Context(), client, Request{Name: Name{Kind: Provider, Package: name}, Follow: true, Tail: 3, Namespaces: []string{"closed", "system"}}, &printed)
		if got := strings.Join(slices.Sorted(strings.Lines(printed.String())), ""); got != want && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %q and %v", name, got, err)
		}
	}
}
