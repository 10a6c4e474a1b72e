package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/api/resource"
	workspaceapi "github.com/monoplane/monoplane/api/workspace"
	"github.com/monoplane/monoplane/internal/external"
)

// parameters is forProvider, with what it names in other objects. Its JSON is a stored format.
type parameters struct {
	workspaceapi.WorkspaceParameters
	// Environment holds NAME=value for each of env, and VarTexts the content of each of varFiles.
	Environment []string `json:"environment,omitempty"`
	VarTexts    []string `json:"varTexts,omitempty"`
	// MovedFrom names a state that may be forgotten.
	MovedFrom string `json:"movedFrom,omitempty"`
	// RestoredFrom is the value of AnnotationRestoredFrom.
	RestoredFrom string `json:"restoredFrom,omitempty"`
}

var (
	// ownFlags would move the state, hide the plan, or destroy unasked.
	ownFlags = []string{"state", "state-out", "backup", "out", "json", "json-into", "destroy", "chdir", "from-module", "migrate-state", "force-copy", "backend"}
	// ownVariables would do the same from the environment.
	ownVariables = regexp.MustCompile(`^TF_(WORKSPACE|DATA_DIR|CLI_ARGS.*)$`)
	quoted       = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"`)
	// workspaceName keeps a name from being read as a flag or a path.
	workspaceName = regexp.MustCompile(`^\w[\w.~-]*$`)
)

func prepare(ctx context.Context, subject *external.Subject) (p parameters, err error) {
	var spec workspaceapi.WorkspaceSpec
	if err := subject.Spec(&spec); err != nil {
		return p, err
	}
	annotations := subject.Object.GetAnnotations()
	p = parameters{WorkspaceParameters: spec.ForProvider, MovedFrom: annotations[resource.AnnotationMovedFrom], RestoredFrom: annotations[AnnotationRestoredFrom]}
	for i, variable := range p.Env {
		value := variable.Value
		if value == "" && variable.KeyRefs != (workspaceapi.KeyRefs{}) {
			if value, err = read(ctx, subject, variable.KeyRefs, variable.ConfigMapKeyRef == nil); err != nil {
				return p, fmt.Errorf("spec.forProvider.env[%d]: %w", i, err)
			}
		}
		p.Environment = append(p.Environment, variable.Name+"="+value)
	}
	for i, file := range p.VarFiles {
		secret := file.Source == "SecretKey"
		text, err := read(ctx, subject, file.KeyRefs, secret)
		if err != nil {
			return p, fmt.Errorf("spec.forProvider.varFiles[%d]: %w", i, err)
		}
		if p.VarTexts = append(p.VarTexts, text); secret {
			for _, match := range quoted.FindAllStringSubmatch(text, -1) {
				subject.Sensitive = append(subject.Sensitive, match[1])
			}
		}
	}
	return p, nil
}

func read(ctx context.Context, subject *external.Subject, refs workspaceapi.KeyRefs, secret bool) (string, error) {
	ref := refs.ConfigMapKeyRef
	if secret {
		ref = refs.SecretKeyRef
	}
	if ref == nil {
		return "", errors.New("source ConfigMapKey needs configMapKeyRef, and SecretKey needs secretKeyRef")
	}
	return subject.Value(ctx, external.KeyName{Secret: secret, Namespace: ref.Namespace, Name: ref.Name, Key: ref.Key})
}

func (p parameters) check() error {
	if p.EnableTofuCLILogging || p.EnableTerraformCLILogging {
		return errors.New("spec.forProvider.enableTofuCLILogging and enableTerraformCLILogging are not supported, since the output may hold secrets: remove the field")
	}
	if !filepath.IsLocal(cmp.Or(p.Entrypoint, ".")) {
		return fmt.Errorf("spec.forProvider.entrypoint %q leads out of the module: name a folder in it", p.Entrypoint)
	}
	for i, variable := range p.Env {
		if variable.Name == "" || strings.Contains(variable.Name, "=") || ownVariables.MatchString(variable.Name) {
			return fmt.Errorf("spec.forProvider.env[%d]: %q is not a name, or is Monoplane's to set: remove it", i, variable.Name)
		}
	}
	return cmp.Or(checkArgs("initArgs", p.InitArgs), checkArgs("planArgs", p.PlanArgs), checkArgs("applyArgs", p.ApplyArgs), checkArgs("destroyArgs", p.DestroyArgs))
}

func checkArgs(field string, args []string) error {
	for _, arg := range args {
		if slices.Contains(ownFlags, flagOf(arg)) {
			return fmt.Errorf("spec.forProvider.%s: -%s is Monoplane's to set: remove it", field, flagOf(arg))
		}
	}
	return nil
}

// flagOf returns the name of a flag, or nothing for another argument.
func flagOf(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	if !strings.HasPrefix(name, "-") {
		return ""
	}
	return strings.TrimLeft(name, "-")
}
