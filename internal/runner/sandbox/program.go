package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

var defaultEnv = []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/tmp"}

// A program is what comes of an image and the overrides of a Spec.
type program struct {
	Argv, Env []string
	Dir       string
	// Mounts has each after any that it lies in.
	Mounts []Mount
}

func (s Spec) program() (program, error) {
	command, args := s.Command, s.Args
	if len(command) == 0 {
		if command = s.Image.Entrypoint; len(args) == 0 {
			args = s.Image.Cmd
		}
	}
	p := program{Argv: slices.Concat(command, args), Dir: path.Join("/", cmp.Or(s.WorkingDir, s.Image.WorkingDir))}
	if len(p.Argv) == 0 {
		return p, errors.New("the image has no entry point; build the package with a runtime image")
	}
	entries := map[string]string{}
	for _, entry := range slices.Concat(defaultEnv, s.Image.Env, s.Env) {
		name, _, valid := strings.Cut(entry, "=")
		if !valid || name == "" || strings.ContainsRune(entry, 0) {
			return p, fmt.Errorf("variable %q needs a name, and a value with no NUL byte; mount binary data as a file", name)
		}
		entries[name] = entry
	}
	p.Env = slices.Sorted(maps.Values(entries))
	for _, mount := range s.Mounts {
		if mount.Target = path.Join("/", mount.Target); mount.Target == "/" {
			return p, errors.New("a volume cannot be mounted at /; give it a folder of its own")
		}
		p.Mounts = append(p.Mounts, mount)
	}
	slices.SortStableFunc(p.Mounts, func(a, b Mount) int { return cmp.Compare(a.Target, b.Target) })
	return p, nil
}
