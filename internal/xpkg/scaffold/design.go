package scaffold

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gobuffalo/flect"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/xrd/example"
)

var (
	kindName   = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,56}$`)
	identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,62}$`)
	plainText  = regexp.MustCompile(`^[\w ./:-]{1,80}$`)
)

// A design is an API as worked out from an example. The templates read its exported fields.
type design struct {
	// GroupVersionKind is the example's.
	schema.GroupVersionKind
	Name      string
	Scope     v1.Scope
	Composite extv1.CustomResourceDefinitionNames
	Claim     *extv1.CustomResourceDefinitionNames
	Schema    extv1.JSONSchemaProps
	// Settings are the ConfigMap's keys, and Expected the values that the test looks for.
	Settings    []setting
	Expected    map[string]string
	ExampleFile string

	example *unstructured.Unstructured
	notes   []string
}

type setting struct{ Key, Expression string }

func newDesign(given *unstructured.Unstructured, scope v1.Scope) (*design, error) {
	d := &design{GroupVersionKind: given.GroupVersionKind(), Scope: scope, Expected: map[string]string{}}
	spec, isObject := given.DeepCopy().Object["spec"].(map[string]any)
	if err := checkNames(given); err != nil {
		return nil, err
	} else if !isObject {
		return nil, errors.New("the example has no fields in spec: write those that your users are to set, or spec: {}")
	}
	for _, field := range slices.Sorted(maps.Keys(spec)) {
		// Such a field would name something that the new platform lacks.
		if example.IsMachinery("spec", field) {
			delete(spec, field)
			d.notes = append(d.notes, "spec."+field+" is left out, since that field is the plane's own.")
		}
	}
	d.Composite, d.ExampleFile = namesOf(d.Kind), "examples/"+strings.ToLower(d.Kind)+".yaml"
	if scope == v1.ScopeLegacyCluster {
		d.Claim, d.Composite = new(d.Composite), namesOf("X"+d.Kind)
	}
	d.Schema = extv1.JSONSchemaProps{Type: "object", Properties: map[string]extv1.JSONSchemaProps{"spec": inferSection(spec)}}
	if status, found := given.DeepCopy().Object["status"].(map[string]any); found {
		maps.DeleteFunc(status, func(field string, _ any) bool { return example.IsMachinery("status", field) })
		d.Schema.Properties["status"] = inferSection(status)
	}
	d.keepExample(given, spec)
	d.addSettings(spec)
	return d, nil
}

func checkNames(example *unstructured.Unstructured) error {
	kind := example.GroupVersionKind()
	reserved := strings.HasSuffix("."+kind.Group, ".k8s.io") || strings.HasSuffix("."+kind.Group, ".kubernetes.io")
	switch {
	case reserved || !strings.Contains(kind.Group, ".") || len(validation.IsDNS1123Subdomain(kind.Group))+len(validation.IsDNS1035Label(kind.Version)) > 0:
		return fmt.Errorf("apiVersion is %q: write a domain of your own and a version, in lower case, as in platform.example.org/v1alpha1", example.GetAPIVersion())
	case !kindName.MatchString(kind.Kind):
		return fmt.Errorf("kind is %q: write up to 57 letters and digits that start with a capital, as in Database", kind.Kind)
	case example.GetName() != "" && (len(example.GetName()) > 63 || len(validation.IsDNS1123Subdomain(example.GetName())) > 0):
		return fmt.Errorf("metadata.name is %q: write up to 63 lower-case letters, digits, dots and dashes", example.GetName())
	case example.GetNamespace() != "" && len(validation.IsDNS1123Label(example.GetNamespace())) > 0:
		return fmt.Errorf("metadata.namespace is %q: write up to 63 lower-case letters, digits and dashes", example.GetNamespace())
	}
	return nil
}

// namesOf puts only a kind's last word in the plural.
func namesOf(kind string) extv1.CustomResourceDefinitionNames {
	last := strings.LastIndexFunc(kind, func(r rune) bool { return r >= 'A' && r <= 'Z' })
	singular := strings.ToLower(kind)
	plural := singular + "s"
	if word := singular[last:]; len(word) > 1 {
		plural = singular[:last] + strings.ToLower(flect.Pluralize(word))
	}
	return extv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural}
}

// keepExample leaves out the status, and the metadata that a plane writes.
func (d *design) keepExample(given *unstructured.Unstructured, spec map[string]any) {
	d.example = &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	d.example.SetGroupVersionKind(d.GroupVersionKind)
	if d.example.SetName(given.GetName()); given.GetName() == "" {
		d.example.SetName("example")
	}
	switch namespace := given.GetNamespace(); {
	case d.Scope == v1.ScopeCluster && namespace != "":
		d.notes = append(d.notes, "metadata.namespace is left out, since the scope is Cluster.")
	case namespace != "":
		d.example.SetNamespace(namespace)
	case d.Scope != v1.ScopeCluster:
		d.example.SetNamespace("default")
	}
	if len(given.GetLabels())+len(given.GetAnnotations()) > 0 {
		d.notes = append(d.notes, "The example's labels and annotations are left out.")
	}
}

// addSettings gives the ConfigMap a key for each field of the spec that can be written after a dot.
func (d *design) addSettings(spec map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(spec)) {
		if !identifier.MatchString(name) {
			continue
		}
		next := setting{Key: "spec." + name, Expression: "$xr.spec." + name + " | toJson | quote"}
		if text, isText := spec[name].(string); isText {
			next.Expression = "$xr.spec." + name + ` | default "" | quote`
			if plainText.MatchString(text) {
				d.Expected[next.Key] = text
			}
		}
		d.Settings = append(d.Settings, next)
	}
}
