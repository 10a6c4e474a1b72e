package sandbox

import (
	"slices"
	"strings"
	"testing"
)

func TestOverridesWorkAsInKubernetes(t *testing.T) {
	image := Image{Entrypoint: []string{"/entry"}, Cmd: []string{"cmd"}, Env: []string{"A=image", "B=image"}}
	for want, spec := range map[string]Spec{
		"/entry cmd":  {},
		"/entry args": {Args: []string{"args"}},
		"/other":      {Command: []string{"/other"}},
		"/other args": {Command: []string{"/other"}, Args: []string{"args"}},
	} {
		spec.Image, spec.Env = image, []string{"B=spec"}
		p, err := spec.program()
		if got := strings.Join(p.Argv, " "); got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
		if !slices.Equal(p.Env[:2], []string{"A=image", "B=spec"}) {
			t.Errorf("the environment is %q", p.Env)
		}
	}
}

func TestWhatCannotRunIsRefused(t *testing.T) {
	command := []string{"/entry"}
	for want, spec := range map[string]Spec{
		"no entry point": {},
		"NUL":            {Command: command, Env: []string{"A=\x00"}},
		"mounted at /":   {Command: command, Mounts: []Mount{{Target: "/a/.."}}},
	} {
		if _, err := spec.program(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
