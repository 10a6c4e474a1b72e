package trace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
)

// examineManaged looks up what a managed resource needs, since a packaged provider names no cause.
func (s *search) examineManaged(ctx context.Context, v *visit) []Finding {
	synced := v.condition(crossplane.TypeSynced)
	if synced.IsTrue() && v.condition(crossplane.TypeReady).IsTrue() && !isBehind(v) && !v.deleted() {
		return nil
	}
	if findings := s.provider(ctx, v); isStuck(findings) {
		return findings
	}
	if !synced.IsFalse() || synced.Reason != crossplane.ReasonReconcileError {
		return nil
	}
	if findings := s.references(ctx, v); findings != nil {
		return findings
	}
	if findings := s.config(ctx, v); findings != nil {
		return findings
	}
	return s.secrets(ctx, v, cause.SecretMissing, function.Field[map[string]any](v.Object, "spec", "forProvider"), v.GetNamespace())
}

// provider examines the package that defines the object's kind.
func (s *search) provider(ctx context.Context, v *visit) []Finding {
	group := v.GroupVersionKind().Group
	kinds, _ := s.source.Kinds(v.GetKind() + "." + group) // The object was read, so its kind is known.
	if len(kinds) == 0 {
		return nil
	}
	if s.providers == nil {
		s.providers = map[string]string{}
		revisions, _ := s.source.List(ctx, pkg.ProviderRevisionGroupVersionKind, "", "") // Most kinds have no package to miss.
		for _, revision := range revisions {
			for _, item := range function.Field[[]any](revision.Object, "status", "objectRefs") {
				fields, _ := item.(map[string]any)
				s.providers[function.Field[string](fields, "name")] = revision.GetLabels()[pkg.LabelPackage]
			}
		}
	}
	if name := s.providers[kinds[0].Plural+"."+group]; name != "" {
		return s.explainNamed(ctx, v, cause.Named(pkg.ProviderGroupVersionKind, "", name))
	}
	return nil
}

// related returns the kind of that name whose group has the most in common with the object's.
func (s *search) related(v *visit, spelling string) (best Kind, found bool) {
	kinds, _ := s.source.Kinds(spelling) // Without the kind, the provider's own message has to do.
	own, most := strings.Split(v.GroupVersionKind().Group, "."), 1
	for _, kind := range kinds {
		other, common := strings.Split(kind.Group, "."), 0
		for common < min(len(own), len(other)) && own[len(own)-1-common] == other[len(other)-1-common] {
			common++
		}
		// Only the first label, the service, may differ.
		if common > most && common >= max(len(own), len(other))-1 {
			best, most, found = kind, common, true
		}
	}
	return best, found
}

// references follows each …Ref that has not given its field a value, to the kind that the field is named after.
func (s *search) references(ctx context.Context, v *visit) []Finding {
	parameters := function.Field[map[string]any](v.Object, "spec", "forProvider")
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		field, isRef := strings.CutSuffix(key, "Ref")
		name := function.Field[string](parameters, key, "name")
		if !isRef || name == "" || parameters[field] != nil || isSecretRef(key) || function.Field[string](parameters, key, "policy", "resolution") == "Optional" {
			continue
		}
		for _, suffix := range []string{"Id", "ID", "Arn", "ARN", "Name"} {
			field = strings.TrimSuffix(field, suffix)
		}
		kind, found := s.related(v, field)
		if !found {
			continue
		}
		target := cause.Named(kind.GroupVersionKind, v.GetNamespace(), name)
		switch object, absent := s.get(ctx, target); {
		case absent:
			return v.finding(cause.ReferenceMissing, target, v.message())
		case object != nil && !crossplane.ConditionOf(object.Object, crossplane.TypeReady).IsTrue():
			return s.follow(ctx, v, cause.Cause{Reason: cause.ReferenceNotReady, About: target})
		}
	}
	return nil
}

func (s *search) config(ctx context.Context, v *visit) []Finding {
	ref := function.Field[map[string]any](v.Object, "spec", "providerConfigRef")
	kind, found := s.related(v, cmp.Or(function.Field[string](ref, "kind"), "ProviderConfig"))
	name := cause.Named(kind.GroupVersionKind, "", function.Field[string](ref, "name"))
	if !found || name.Name == "" {
		return nil
	}
	if kind.Namespaced {
		name.Namespace = v.GetNamespace()
	}
	config, absent := s.get(ctx, name)
	if absent {
		return v.finding(cause.ProviderConfigMissing, name, v.message())
	} else if config == nil {
		return nil
	}
	return s.credentials(ctx, v, config)
}

func isConfig(object *unstructured.Unstructured) bool {
	return object.GetKind() == "ProviderConfig" || object.GetKind() == "ClusterProviderConfig"
}

func (s *search) credentials(ctx context.Context, v *visit, config *unstructured.Unstructured) []Finding {
	credentials := function.Field[map[string]any](config.Object, "spec", "credentials")
	if !strings.HasSuffix(function.Field[string](credentials, "source"), "Secret") {
		return nil
	}
	return s.secrets(ctx, v, cause.CredentialsMissing, credentials, config.GetNamespace())
}

func isSecretRef(field string) bool { return strings.HasSuffix(strings.ToLower(field), "secretref") }

// secrets finds the first Secret that some fields name in vain.
func (s *search) secrets(ctx context.Context, v *visit, reason cause.Reason, fields map[string]any, namespace string) []Finding {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		name := secretNamed(cmp.Or(namespace, function.Field[string](fields, key, "namespace")), function.Field[string](fields, key, "name"))
		// A provider makes the Secret of a generated password itself.
		if !isSecretRef(key) || name.Name == "" || fields["autoGeneratePassword"] == true {
			continue
		}
		if _, absent := s.get(ctx, name); absent {
			return v.finding(reason, name, cmp.Or(v.message(), fmt.Sprintf("%s names %s, which does not exist", key, name)))
		}
	}
	return nil
}
