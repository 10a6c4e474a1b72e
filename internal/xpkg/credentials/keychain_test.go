package credentials

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// isolate empties the environment of all that could name a real login or service, and returns a home folder.
func isolate(t *testing.T) string {
	for _, entry := range os.Environ() {
		variable, _, _ := strings.Cut(entry, "=")
		if start, _, _ := strings.Cut(variable, "_"); slices.Contains([]string{"AWS", "AZURE", "GOOGLE", "GCE", "XDG", "DOCKER", "REGISTRY"}, start) {
			t.Setenv(variable, "")
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("DOCKER_CONFIG", home)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	return home
}

func write(t *testing.T, dir, file, content string) string {
	path := filepath.Join(dir, file)
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func loginFor(keychain *Keychain, repository string) string {
	config := must(must(keychain.Resolve(must(name.NewRepository(repository)))).Authorization())
	return config.Username + ":" + config.Password
}

func TestEachRegistryGetsItsOwnLogin(t *testing.T) {
	home := isolate(t)
	t.Setenv("PATH", home+":"+os.Getenv("PATH"))
	write(t, home, "docker-credential-vault", "#!/bin/sh\nread host\necho '{\"Username\":\"helper\",\"Secret\":\"'$host'\"}'\n")
	write(t, home, "config.json", `{"auths":{"a.example":{"auth":"ZG9ja2VyOjE="},"docker.example":{"auth":"ZG9ja2VyOjE="}},
		"credHelpers":{"helped.example":"vault","broken.example":"missing"}}`)
	modern := must(FromSecret(map[string][]byte{".dockerconfigjson": []byte(`{"auths":{
		"a.example":{"username":"a","password":"1"}, "a.example/team":{"username":"team","password":"2"},
		"*.b.example":{"username":"b","password":"3"}, "https://index.docker.io/v1/":{"username":"hub","password":"4"}}}`)}))
	legacy := must(FromSecret(map[string][]byte{".dockercfg": []byte(`{"https://c.example:5000":{"auth":"Yzo1"},"a.example":{"auth":"Yzo1"}}`)}))
	keychain := must(NewKeychain([][]byte{modern, legacy}, nil))
	for repository, want := range map[string]string{
		"a.example/xx": "a:1", "a.example/team/xx": "team:2", "a.example/teamster": "a:1", "eu.b.example/xx": "b:3", "docker.io/acme/xx": "hub:4",
		"c.example:5000/xx": "c:5", "docker.example/xx": "docker:1", "helped.example/xx": "helper:helped.example",
		"c.example/xx": ":", "a.example:444/xx": ":", "a.example.test/xx": ":", "b.example/xx": ":", "x.eu.b.example/xx": ":", "other.example/a.example": ":",
	} {
		if got := loginFor(keychain, repository); got != want {
			t.Errorf("%s gets %s, not %s", repository, got, want)
		}
	}
	if got := loginFor(keychain, "broken.example/xx"); got != ":" || !strings.Contains(keychain.Explain(), "docker-credential-missing") {
		t.Errorf("a missing helper gives %s, %s", got, keychain.Explain())
	}
}

func FuzzFromSecret(f *testing.F) {
	for _, seed := range []string{`{"auths":{"a.example":{"auth":"hunter2"}}}`, `hunter2`, `{"auths":"hunter2"}`, `{"[":{}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, config []byte) {
		if _, err := FromSecret(map[string][]byte{".dockercfg": config}); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error tells the secret: %v", err)
		}
	})
}
