// Package usage reads Usages of all three kinds: which resources they join, and which of them protect a resource.
// The controller that labels protected resources and the check that refuses their deletion both go by it.
package usage

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
	protection "github.com/monoplane/monoplane/api/protection/v1beta1"
	"github.com/monoplane/monoplane/internal/kube"
)

// Kinds are the kinds of usage.
var Kinds = []schema.GroupVersionKind{
	protection.UsageGroupVersionKind,
	protection.ClusterUsageGroupVersionKind,
	{Group: "apiextensions.crossplane.io", Version: "v1beta1", Kind: "Usage"},
}

// A Usage is one of any kind.
type Usage struct {
	*protection.Usage
}

// Decode reads a usage.
func Decode(object *unstructured.Unstructured) (Usage, error) {
	typed, err := kube.Decode[protection.Usage](object)
	return Usage{typed}, err
}

// Ref names one end. The name is empty until a selector has been resolved.
func (u Usage) Ref(end *protection.Resource) kube.Ref {
	ref := kube.Ref{Kind: end.GroupVersionKind()}
	if end.ResourceSelector != nil {
		ref.Namespace = end.ResourceSelector.Namespace
	}
	if end.ResourceRef != nil {
		ref.Name, ref.Namespace = end.ResourceRef.Name, cmp.Or(end.ResourceRef.Namespace, ref.Namespace)
	}
	ref.Namespace = cmp.Or(ref.Namespace, u.Namespace)
	return ref
}

// Check says what is wrong with the scope of either end. A kind that is not served yet passes.
func (u Usage) Check(ctx context.Context, client *kube.Client) error {
	if u.Spec.By == nil {
		if u.Namespace != "" && u.Ref(&u.Spec.Of).Namespace != u.Namespace {
			return errors.New("spec.of names another namespace, which needs spec.by; or else put the Usage in that namespace")
		}
		return u.checkScope(ctx, client, "of", &u.Spec.Of)
	}
	if u.Namespace != "" && u.Ref(u.Spec.By).Namespace != u.Namespace {
		return errors.New("spec.by names another namespace; put the Usage in that namespace")
	}
	return cmp.Or(u.checkScope(ctx, client, "of", &u.Spec.Of), u.checkScope(ctx, client, "by", u.Spec.By))
}

func (u Usage) checkScope(ctx context.Context, client *kube.Client, field string, end *protection.Resource) error {
	mapping, err := client.Mapping(ctx, end.GroupVersionKind())
	switch {
	case err != nil && !kube.IsNotServed(err):
		return err
	case u.Namespace == "" && (mapping.Namespaced || u.Ref(end).Namespace != ""):
		return fmt.Errorf("spec.%s names a namespaced %s; use a Usage of protection.crossplane.io in its namespace", field, end.Kind)
	case err == nil && u.Namespace != "" && !mapping.Namespaced:
		return fmt.Errorf("spec.%s names a %s, which is cluster-scoped; use a ClusterUsage", field, end.Kind)
	}
	return nil
}

// Find returns the resource at one end, or nil if it does not exist.
func (u Usage) Find(ctx context.Context, client *kube.Client, end *protection.Resource) (*unstructured.Unstructured, error) {
	ref := u.Ref(end)
	var err error
	if ref.Kind, err = client.AnyVersion(ctx, ref.Kind); ref.Name == "" || kube.IsNotServed(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return client.GetConfirmed(ctx, ref)
}

// Holds reports whether the usage is in force. One that goes with its composite resource is until its user has gone;
// any other ends as soon as it is deleted.
func (u Usage) Holds(ctx context.Context, client *kube.Client) (bool, error) {
	if u.DeletionTimestamp == nil {
		return true, nil
	}
	if u.Spec.By == nil || u.Labels[crossplane.LabelComposite] == "" {
		return false, nil
	}
	user, err := u.Find(ctx, client, u.Spec.By)
	return user != nil, err
}

// String names the usage and its cause.
func (u Usage) String() string {
	name := kube.Ref{Kind: u.GroupVersionKind(), Namespace: u.Namespace, Name: u.Name}.String()
	if u.Spec.By != nil && u.Spec.By.ResourceRef != nil {
		name += ", for " + u.Ref(u.Spec.By).String()
	}
	if u.Spec.Reason != "" {
		name += fmt.Sprintf(", with reason %q", u.Spec.Reason)
	}
	return name
}

// keyOf leaves the version out, so a resource is protected under whichever it is deleted.
func keyOf(ref kube.Ref) string {
	return ref.Kind.GroupKind().String() + "/" + ref.Namespace + "/" + ref.Name
}

var byUsed = &kube.Index{Values: func(object *unstructured.Unstructured) []string {
	usage, err := Decode(object)
	if err != nil {
		return nil
	}
	return []string{keyOf(usage.Ref(&usage.Spec.Of))}
}}

// Protecting returns the usages that are in force for a resource.
func Protecting(ctx context.Context, client *kube.Client, used kube.Ref) ([]Usage, error) {
	var holding []Usage
	for _, kind := range Kinds {
		objects, err := client.ListByIndex(ctx, kind, byUsed, keyOf(used))
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			usage, err := Decode(object)
			if err != nil {
				return nil, err
			}
			if holds, err := usage.Holds(ctx, client); err != nil {
				return nil, err
			} else if holds {
				holding = append(holding, usage)
			}
		}
	}
	return holding, nil
}

// ProtectingConfirmed is Protecting, but finds none only after asking the API server. It is for a resource that is
// labelled as in use: the replica that put the label on may know of a usage that this one has yet to hear of.
func ProtectingConfirmed(ctx context.Context, client *kube.Client, used kube.Ref) ([]Usage, error) {
	if holding, err := Protecting(ctx, client, used); len(holding) > 0 || err != nil {
		return holding, err
	}
	for _, kind := range Kinds {
		if _, err := client.CatchUp(ctx, kind, ""); err != nil {
			return nil, err
		}
	}
	return Protecting(ctx, client, used)
}
