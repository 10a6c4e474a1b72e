package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	helmapi "github.com/monoplane/monoplane/api/helm"
	"github.com/monoplane/monoplane/internal/external"
)

// parameters is a Release's spec, with what it names in other objects. Its JSON is a stored format, and has
// chart.version where forProvider has it, so that it can be filled in.
type parameters struct {
	helmapi.ReleaseParameters
	RollbackLimit int32                      `json:"rollbackLimit,omitempty"`
	Details       []helmapi.ConnectionDetail `json:"connectionDetails,omitempty"`
	// Merged is all the values.
	Merged   map[string]any `json:"mergedValues,omitempty"`
	Patches  []types.Patch  `json:"patches,omitempty"`
	Username string         `json:"username,omitempty"`
	Password string         `json:"password,omitempty"`
}

func prepare(ctx context.Context, subject *external.Subject) (p parameters, err error) {
	var spec helmapi.ReleaseSpec
	if err := subject.Spec(&spec); err != nil {
		return p, err
	}
	p = parameters{ReleaseParameters: spec.ForProvider, RollbackLimit: spec.RollbackLimit, Details: spec.ConnectionDetails, Merged: map[string]any{}}
	p.Namespace = cmp.Or(p.Namespace, subject.Object.GetNamespace())
	if err := cmp.Or(p.mergeValues(ctx, subject), p.readPatches(ctx, subject), p.readLogin(ctx, subject)); err != nil {
		return p, fmt.Errorf("spec.forProvider.%w", err)
	}
	return p, nil
}

func read(ctx context.Context, subject *external.Subject, source helmapi.ValueSource, defaultKey string) (string, error) {
	if (source.SecretKeyRef == nil) == (source.ConfigMapKeyRef == nil) {
		return "", errors.New("set one of configMapKeyRef and secretKeyRef")
	}
	ref := cmp.Or(source.SecretKeyRef, source.ConfigMapKeyRef)
	return subject.Value(ctx, external.KeyName{
		Secret: source.SecretKeyRef != nil, Namespace: ref.Namespace, Name: ref.Name, Key: cmp.Or(ref.Key, defaultKey), Optional: ref.Optional,
	})
}

func (p *parameters) mergeValues(ctx context.Context, subject *external.Subject) error {
	for i, source := range p.ValuesFrom {
		text, err := read(ctx, subject, source, "values.yaml")
		if err != nil {
			return fmt.Errorf("valuesFrom[%d]: %w", i, err)
		}
		values, err := loader.LoadValues(strings.NewReader(text))
		if err != nil {
			return fmt.Errorf("valuesFrom[%d] is not a YAML object", i) // The parser's error could quote a secret.
		}
		if p.Merged = loader.MergeMaps(p.Merged, values); source.SecretKeyRef != nil {
			eachText(values, "", func(_, text string) { subject.Sensitive = append(subject.Sensitive, text) })
		}
	}
	if p.Values != nil {
		var values map[string]any
		if err := yaml.Unmarshal(p.Values.Raw, &values); err != nil {
			return fmt.Errorf("values: %w", err)
		}
		p.Merged = loader.MergeMaps(p.Merged, values)
	}
	for i, setting := range p.Set {
		if err := p.set(ctx, subject, setting); err != nil {
			return fmt.Errorf("set[%d]: %w", i, err)
		}
	}
	return nil
}

// oneValue keeps text from being read as a list or as further settings.
var oneValue = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `{`, `\{`)

func (p *parameters) set(ctx context.Context, subject *external.Subject, setting helmapi.Setting) error {
	if setting.ValueFrom == nil {
		return strvals.ParseInto(setting.Name+"="+setting.Value, p.Merged)
	}
	text, err := read(ctx, subject, *setting.ValueFrom, "value")
	if text == "" {
		return err
	}
	return strvals.ParseInto(setting.Name+"="+oneValue.Replace(text), p.Merged)
}

func (p *parameters) readPatches(ctx context.Context, subject *external.Subject) error {
	for i, source := range p.PatchesFrom {
		text, err := read(ctx, subject, source, "patch.yaml")
		if err != nil {
			return fmt.Errorf("patchesFrom[%d]: %w", i, err)
		}
		var file struct {
			Patches []types.Patch `json:"patches"`
		}
		if yaml.UnmarshalStrict([]byte(text), &file) != nil {
			return fmt.Errorf("patchesFrom[%d] is not YAML with a list of Kustomize patches under \"patches\"", i)
		}
		for _, patch := range file.Patches {
			if patch.Path != "" {
				return fmt.Errorf("patchesFrom[%d] has a patch with a path: put its text in \"patch\"", i)
			}
		}
		p.Patches = append(p.Patches, file.Patches...)
	}
	return nil
}

func (p *parameters) readLogin(ctx context.Context, subject *external.Subject) (err error) {
	if ref := p.Chart.PullSecretRef; ref.Name != "" {
		name := external.KeyName{Secret: true, Namespace: ref.Namespace, Name: ref.Name, Key: "username"}
		if p.Username, err = subject.Value(ctx, name); err == nil {
			name.Key = "password"
			p.Password, err = subject.Value(ctx, name)
		}
	}
	if err != nil {
		return fmt.Errorf("chart.pullSecretRef: %w", err)
	}
	return nil
}

// eachText visits every string in decoded JSON, with the key that it is under.
func eachText(value any, key string, visit func(key, text string)) {
	switch value := value.(type) {
	case string:
		visit(key, value)
	case []any:
		for _, item := range value {
			eachText(item, key, visit)
		}
	case map[string]any:
		for key, item := range value {
			eachText(item, key, visit)
		}
	}
}
