// Package scaffold starts a package from a template: one that is built in, a git repository or a folder.
//
// Describe a Project and call Create. A Platform is a package whose API is worked out from an example of it.
package scaffold

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Files there end in .tmpl where the Go tools would otherwise take them for this module's own.
//
//go:embed all:templates
var templates embed.FS

const placeholder = "PACKAGE-NAME"

// A Project is a package to start.
type Project struct {
	Name, Template, Dir string
	// Ref is a branch or tag, for a template in git.
	Ref string
}

// Templates returns the names of the built-in templates.
func Templates() []string {
	entries, _ := templates.ReadDir("templates") // It is embedded.
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// Create fills the project's folder, which must be missing, or empty but for .git.
func (p Project) Create(ctx context.Context) error {
	if len(validation.IsDNS1123Label(p.Name)) > 0 {
		return fmt.Errorf("%q is not a package name: use up to 63 lower-case letters, digits and dashes", p.Name)
	}
	if empty, err := isEmpty(p.Dir); err != nil {
		return err
	} else if !empty {
		return fmt.Errorf("the folder %s is not empty: pass another with --directory", p.Dir)
	}
	// The template is gathered apart, so that a failure leaves nothing, and a folder is never copied into itself.
	staged, err := os.MkdirTemp("", "monoplane-template-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	if err := p.stage(ctx, staged); err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(staged, ".git")); err != nil {
		return err
	}
	return os.CopyFS(p.Dir, os.DirFS(staged))
}

// isEmpty reports whether a folder is missing, or holds only .git.
func isEmpty(dir string) (bool, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	return !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != ".git" }), nil
}

func (p Project) stage(ctx context.Context, dir string) error {
	builtIn := slices.Contains(Templates(), p.Template)
	info, _ := os.Stat(p.Template)
	local := info != nil && info.IsDir()
	switch {
	case builtIn && p.Ref != "":
		return fmt.Errorf("%s is built in, and has no branches or tags: leave out --ref-name", p.Template)
	case builtIn:
		return p.expand(dir)
	case local && p.Ref == "":
		return os.CopyFS(dir, os.DirFS(p.Template))
	case local || strings.Contains(p.Template, ":"):
		return p.clone(ctx, dir)
	}
	return fmt.Errorf("there is no template %q: pass a git URL, a folder, or one of %s", p.Template, strings.Join(Templates(), ", "))
}

func (p Project) expand(dir string) error {
	top := "templates/" + p.Template
	return fs.WalkDir(templates, top, func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, strings.TrimSuffix(strings.TrimPrefix(name, top), ".tmpl"))
		if err != nil || entry.IsDir() {
			return errors.Join(err, os.MkdirAll(path, 0o755))
		}
		text, err := templates.ReadFile(name)
		if err != nil {
			return err
		}
		return os.WriteFile(path, bytes.ReplaceAll(text, []byte(placeholder), []byte(p.Name)), 0o644)
	})
}

func (p Project) clone(ctx context.Context, dir string) error {
	args := []string{"clone", "--quiet", "--depth=1"}
	if p.Ref != "" {
		args = append(args, "--branch="+strings.TrimPrefix(strings.TrimPrefix(p.Ref, "refs/heads/"), "refs/tags/"))
	}
	if output, err := exec.CommandContext(ctx, "git", append(args, "--", p.Template, dir)...).CombinedOutput(); err != nil {
		return fmt.Errorf("cannot clone the template: %w\n%s", err, output)
	}
	return nil
}
