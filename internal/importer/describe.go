package importer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/managed/crd"
)

type (
	request     = external.Resource[external.Fields]
	observation = external.Observation[external.Fields, external.Fields]
)

// describe gives an item its object.
func (r *run) describe(ctx context.Context, it *item) error {
	asked, saved := r.ask(it)
	probe := r.manifest(it, asked)
	r.setConfig(it, probe)
	admitted := false
	err := r.survey.Survey(ctx, it.provider, it.kind, probe, func(ctx context.Context, connection external.Connection, adoptable bool) error {
		describer, describes := it.kind.Handler.(external.Describer)
		if !describes {
			describer = byObserving{it.kind}
		}
		located, err := describer.Locate(ctx, connection, asked, saved)
		if err != nil {
			return err
		}
		asked.ExternalName, asked.Parameters, admitted = located.ExternalName, located.Parameters, true
		if asked.Parameters, err = r.admitObserving(ctx, it, asked); err != nil {
			return err
		}
		found, err := describer.Describe(ctx, connection, asked, saved)
		if err != nil {
			return err
		}
		return r.finish(ctx, it, connection, asked, found, adoptable)
	})
	if errors.Is(err, external.ErrNotFound) {
		return fmt.Errorf("it was not found through %s: check the id and --provider-config", r.configOf(it))
	}
	if err != nil && !admitted {
		// What is wrong with a config is for those who may use it.
		if _, refusal := r.admit(ctx, it, probe); refusal != nil && strings.Contains(refusal.Error(), "denied") {
			return refusal
		}
	}
	return err
}

var regionInARN = regexp.MustCompile(`"arn":"arn:aws[\w-]*:[\w-]+:([\w-]+):`)

// ask returns what is known before the provider is asked.
func (r *run) ask(it *item) (request, *external.Saved) {
	_, config := r.config(it.terraformProvider())
	asked := request{Namespace: r.Namespace, Name: it.name, ConfigName: config, ExternalName: it.Source, Parameters: external.Fields{}, ReadOnly: true, Imported: true}
	if it.entry == nil {
		maps.Copy(asked.Parameters, runtime.DeepCopyJSON(r.Parameters))
		return asked, nil
	}
	for _, field := range it.kind.AlwaysRequired {
		if value := r.Parameters[field]; value != nil {
			asked.Parameters[field] = value
		}
	}
	// Before version 6 of the AWS provider, a state has the region only in ARNs, and not every resource has one.
	if slices.Contains(it.kind.AlwaysRequired, "region") {
		if match := regionInARN.FindSubmatch(it.entry.Saved.Attributes); match != nil {
			asked.Parameters["region"] = string(match[1])
		} else if region := r.regionOf(it.entry.Provider); region != "" && asked.Parameters["region"] == nil {
			asked.Parameters["region"] = region
		}
	}
	return asked, &it.entry.Saved
}

// regionOf returns the region of a provider block, if all its resources agree on one.
func (r *run) regionOf(provider string) (region string) {
	for _, entry := range r.Entries {
		if entry.Provider != provider {
			continue
		}
		if match := regionInARN.FindSubmatch(entry.Saved.Attributes); match != nil {
			if region != "" && region != string(match[1]) {
				return ""
			}
			region = string(match[1])
		}
	}
	return region
}

func (it *item) terraformProvider() string {
	if it.entry == nil {
		return ""
	}
	return it.entry.Provider
}

func (r *run) configOf(it *item) string {
	kind, name := r.config(it.terraformProvider())
	return kind + " " + name
}

// manifest returns an object that only observes.
func (r *run) manifest(it *item, asked request) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{
		"forProvider": map[string]any(asked.Parameters), "managementPolicies": []any{string(resource.ActionObserve)},
	}}}
	object.SetGroupVersionKind(it.kind.GroupVersionKind(r.Namespace != ""))
	object.SetNamespace(r.Namespace)
	object.SetName(it.name)
	object.SetAnnotations(map[string]string{crossplane.AnnotationExternalName: asked.ExternalName, resource.AnnotationImported: "true"})
	if kind, name := r.config(it.terraformProvider()); name != "default" || r.Namespace != "" && kind != crd.KindClusterConfig {
		r.setConfig(it, object)
	}
	return object
}

func (r *run) setConfig(it *item, object *unstructured.Unstructured) {
	kind, name := r.config(it.terraformProvider())
	ref := map[string]any{"name": name}
	if r.Namespace != "" {
		ref["kind"] = kind
	}
	specOf(object)["providerConfigRef"] = ref
}

func specOf(object *unstructured.Unstructured) map[string]any {
	spec, _ := object.Object["spec"].(map[string]any)
	return spec
}

func parametersOf(object *unstructured.Unstructured) external.Fields {
	parameters, _ := specOf(object)["forProvider"].(map[string]any)
	return parameters
}

func (r *run) hasConfig(it *item, object *unstructured.Unstructured) bool {
	kind, name := r.config(it.terraformProvider())
	ref, _ := specOf(object)["providerConfigRef"].(map[string]any)
	return ref["name"] == name && (r.Namespace == "" || ref["kind"] == kind)
}

// admitObserving returns the parameters with which the user could observe the resource by applying a manifest.
func (r *run) admitObserving(ctx context.Context, it *item, asked request) (external.Fields, error) {
	for _, field := range it.kind.AlwaysRequired {
		if asked.Parameters[field] == nil {
			return nil, fmt.Errorf("its %s is not known: pass --set %[1]s=VALUE", field)
		}
	}
	admitted, err := r.admit(ctx, it, r.manifest(it, asked))
	if err != nil {
		return nil, err
	}
	if !r.hasConfig(it, admitted) || admitted.GetAnnotations()[crossplane.AnnotationExternalName] != asked.ExternalName {
		return nil, errors.New("admission would change its manifest's config or external name: ask for those that it sets")
	}
	return parametersOf(admitted), nil
}

// finish looks at the resource as the life cycle is going to, and writes the manifest.
func (r *run) finish(ctx context.Context, it *item, connection external.Connection, asked request, found external.Description, adoptable bool) error {
	it.Managed = r.Manage
	asked.ExternalName, asked.Parameters, asked.ReadOnly, asked.Secrets = found.ExternalName, found.Parameters, false, map[string]external.Secret{}
	for path, value := range found.Secrets {
		asked.Secrets[path] = external.Secret{Value: value}
	}
	seen, err := r.observe(ctx, it, connection, asked)
	if err != nil {
		return err
	}
	if len(seen.Changes) > 0 {
		it.Notes = append(it.Notes, fmt.Sprintf("managing it may change %s: check with 'monoplane plan -f'", seen.Changes))
	}
	if len(found.Withheld) > 0 {
		it.Notes = append(it.Notes, "left out, since the state marks it as sensitive and no Secret can fill it: "+strings.Join(found.Withheld, ", "))
	}
	if rules := inlineRules(it.kind, seen.AtProvider); len(rules) > 0 {
		it.Notes = append(it.Notes, "its "+strings.Join(rules, " and ")+" entries stay as they are, and this manifest does not manage them: each is a resource of another kind")
	}
	if len(found.OnlySaved) > 0 {
		it.Notes = append(it.Notes, "only the state has its "+strings.Join(found.OnlySaved, ", ")+": keep a copy before Terraform forgets it")
	}
	if r.Manage && !adoptable && !seen.Adoptable {
		it.Notes = append(it.Notes, fmt.Sprintf("to let it be taken over, an administrator must list namespace %q in the annotation %s of %s", r.Namespace, resource.AnnotationAllowAdoption, r.configOf(it)))
	}
	if provider := it.terraformProvider(); strings.Contains(provider, ".") && r.Configs[provider] == "" {
		it.Notes = append(it.Notes, fmt.Sprintf("found through %s; to use another, pass --provider-config %s=NAME", r.configOf(it), provider))
	}
	if err := r.avoidOthers(ctx, it, asked); err != nil {
		return err
	}
	if adoptable && len(found.Secrets) > 0 {
		if adoptable, err = r.caller.may(ctx, "get", schema.GroupResource{Resource: "secrets"}, r.secretNamespace()); err != nil {
			return err
		}
	}
	r.referToSecrets(it, found, adoptable)
	asked.Parameters = withoutDefaults(asked.Parameters, it.kind)
	if it.object = r.manifest(it, asked); it.Managed {
		delete(specOf(it.object), "managementPolicies")
	}
	_, err = r.admit(ctx, it, it.object)
	if it.Managed && err != nil && slices.ContainsFunc(found.Withheld, func(field string) bool { return strings.Contains(err.Error(), field+" is required") }) {
		it.Managed, it.object, it.Notes = false, r.manifest(it, asked), append(it.Notes, "it only observes, since it cannot be managed without that")
		_, err = r.admit(ctx, it, it.object)
	}
	it.object.Object["status"] = map[string]any{"atProvider": map[string]any(seen.AtProvider)}
	return err
}

func (r *run) observe(ctx context.Context, it *item, connection external.Connection, asked request) (seen observation, err error) {
	identity, err := it.kind.Handler.Identity(asked)
	if err != nil {
		return seen, err
	}
	server, err := connection.Server(ctx)
	if err != nil {
		return seen, err
	}
	it.identity = it.provider.Config.Group + "\n" + server + "\n" + identity
	if seen, err = it.kind.Handler.Observe(ctx, connection, asked); err != nil {
		return seen, errors.New(external.Redact("it could not be managed as it is: "+err.Error(), asked.Secrets))
	} else if !seen.Exists {
		return seen, errors.New("it cannot be found by what a manifest may say: import it by kind and id")
	}
	return seen, nil
}

// withoutDefaults leaves out what the API server fills in.
func withoutDefaults(parameters external.Fields, kind external.Kind) external.Fields {
	for name, field := range kind.Spec.Properties["forProvider"].Properties {
		if field.Default != nil && string(field.Default.Raw) == string(external.Remember(parameters[name])) {
			delete(parameters, name)
		}
	}
	return parameters
}

// inlineRules returns the lists that Terraform lets one write inside a resource, and that its kind has only in the status.
func inlineRules(kind external.Kind, status external.Fields) []string {
	return slices.DeleteFunc([]string{"ingress", "egress", "route", "inlinePolicy"}, func(field string) bool {
		_, inSpec := kind.Spec.Properties["forProvider"].Properties[field]
		entries, _ := status[field].([]any)
		return inSpec || len(entries) == 0
	})
}
