package kubernetes

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	kubernetesapi "github.com/monoplane/monoplane/api/kubernetes"
	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/cluster"
)

// parameters is an Object's spec with its references followed. Its JSON is a stored format.
type parameters struct {
	Content     map[string]any                   `json:"manifest"`
	Propagation metav1.DeletionPropagation       `json:"deletionPropagationPolicy,omitempty"`
	Readiness   kubernetesapi.Readiness          `json:"readiness"`
	Details     []kubernetesapi.ConnectionDetail `json:"connectionDetails,omitempty"`
	Watch       bool                             `json:"watch,omitempty"`
	// Hidden are the paths in the manifest of what came from Secrets.
	Hidden []string `json:"hidden,omitempty"`
}

func (p parameters) manifest() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: p.Content}
}

func prepare(ctx context.Context, subject *external.Subject) (p parameters, err error) {
	var spec kubernetesapi.ObjectSpec
	if err := subject.Spec(&spec); err != nil {
		return p, err
	}
	p = parameters{Propagation: spec.ForProvider.DeletionPropagationPolicy, Readiness: spec.Readiness, Details: spec.ConnectionDetails, Watch: spec.Watch}
	if p.Content, _, _ = unstructured.NestedMap(subject.Object.Object, "spec", "forProvider", "manifest"); p.Content == nil {
		return p, errors.New("spec.forProvider.manifest is required")
	}
	for i, reference := range spec.References {
		if err := p.follow(ctx, subject, reference); err != nil {
			return p, fmt.Errorf("spec.references[%d]: %w", i, err)
		}
	}
	manifest := p.manifest()
	manifest.SetName(cmp.Or(manifest.GetName(), subject.Object.GetName()))
	manifest.SetNamespace(cmp.Or(manifest.GetNamespace(), subject.Object.GetNamespace()))
	if manifest.GroupVersionKind() == cluster.SecretKind {
		return p, foldStringData(p.Content)
	}
	return p, nil
}

func (p *parameters) follow(ctx context.Context, subject *external.Subject, reference kubernetesapi.Reference) error {
	if reference.DependsOn == nil && reference.PatchesFrom == nil {
		return errors.New("set dependsOn or patchesFrom")
	}
	if reference.DependsOn != nil {
		if _, err := need(ctx, subject, *reference.DependsOn); err != nil || reference.PatchesFrom == nil {
			return err
		}
	}
	source, err := need(ctx, subject, reference.PatchesFrom.Target)
	if err != nil {
		return err
	}
	from, wrongFrom := fieldpath.Parse(reference.PatchesFrom.FieldPath)
	to, wrongTo := fieldpath.Parse(cmp.Or(reference.ToFieldPath, reference.PatchesFrom.FieldPath))
	if err := cmp.Or(wrongFrom, wrongTo); err != nil {
		return err
	}
	value, err := from.Get(source.Object)
	if err != nil {
		return fmt.Errorf("%s %s: %w", source.GetKind(), source.GetName(), err)
	}
	if source.GroupVersionKind() == cluster.SecretKind && from[0].Key == "data" {
		p.Hidden = append(p.Hidden, to.String())
		subject.Sensitive = append(subject.Sensitive, fmt.Sprint(value))
	}
	return to.Set(p.Content, runtime.DeepCopyJSONValue(value))
}

func need(ctx context.Context, subject *external.Subject, target kubernetesapi.Target) (*unstructured.Unstructured, error) {
	own := subject.Object.GroupVersionKind()
	kind := schema.FromAPIVersionAndKind(cmp.Or(target.APIVersion, own.GroupVersion().String()), cmp.Or(target.Kind, own.Kind))
	if kind.GroupKind() == own.GroupKind() {
		kind = own // All its versions are alike, and this one is cached already.
	}
	object, err := subject.Read(ctx, external.ObjectName{Kind: kind, Namespace: target.Namespace, Name: target.Name})
	switch {
	case err != nil:
		return nil, err
	case object == nil:
		return nil, fmt.Errorf("%s %s does not exist: create it, or name another", kind.Kind, target.Name)
	case object.GetUID() != subject.Object.GetUID():
		subject.Needs = append(subject.Needs, object)
	}
	return object, nil
}

// foldStringData lets a key that is taken out of stringData leave the Secret, which server-side apply would not see to.
func foldStringData(secret map[string]any) error {
	texts, _ := secret["stringData"].(map[string]any)
	for key, value := range texts {
		text, isText := value.(string)
		if !isText || unstructured.SetNestedField(secret, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) != nil {
			return fmt.Errorf("spec.forProvider.manifest.stringData[%s] is not a string, or data is not an object", key)
		}
	}
	delete(secret, "stringData")
	return nil
}
