package terraform

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/driver"
	"github.com/monoplane/monoplane/internal/provider/terraform/generic"
	"github.com/monoplane/monoplane/internal/provider/terraform/layout"
	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
	"github.com/monoplane/monoplane/internal/provider/terraform/upbound"
)

// schemaBudget is what one version's forProvider, initProvider and atProvider may each take, were it the
// only version. With the shared fields and references, a CRD then stays well within etcd's 1.5 MiB.
const schemaBudget = 200_000

// build loads a kind's schema, and makes what the life cycle and the CRDs need of it.
func (r *Release) build(kind Kind) (external.Kind, error) {
	for _, written := range r.program.Dialect.Kinds() {
		if written.GroupKind() == kind.GroupKind() {
			return written, nil
		}
	}
	schema, err := r.program.Schema.Load(kind.Type)
	if err != nil {
		return external.Kind{}, fmt.Errorf("%s of %s %s: %w", kind.Kind, r.Source, r.Version, err)
	}
	row := r.rowOf(kind.Type)
	handler := &driver.Handler{
		Shape: kind.Shape, Type: plugin.NewType(kind.Type, schema), Serverless: generic.Serverless(r.program.Schema.Provider),
		NoLateInit: row.Facts[upbound.NoLateInit], Keys: row.Connection,
	}
	handler.Rules = dialect.Kind{
		Type: kind.Type, Schema: schema.Block, GroupKind: kind.GroupKind(), Naming: namingOf(row, schema.Block),
		Extra: map[string]extv1.JSONSchemaProps{}, Generate: map[string]string{},
	}
	handler.Rules.Naming.ByUser = handler.Rules.Naming.ByUser || handler.Serverless || kind.Type.Data
	r.program.Dialect.Adjust(&handler.Rules)
	rules := handler.Rules
	handler.Layout = layout.New(schema.Block, layout.Options{
		Objects: row.Facts[upbound.Object], NotInSpec: notInSpec(row, rules), Extra: slices.Collect(maps.Keys(rules.Extra)),
	})

	built := external.Kind{
		Shape: kind.Shape, Handler: handler, References: r.references(row, handler.Layout), Secrets: handler.Layout.SecretInputs(),
		NamedByProvider: !rules.Naming.ByUser, ObserveOnly: kind.Type.Data, DeleteIsFinal: true, ValuesFrom: true, AlwaysRequired: rules.Required,
	}
	for argument, field := range rules.Generate {
		name := handler.Layout.Name(tfschema.Path{argument})
		if at := slices.IndexFunc(built.Secrets, func(input external.SecretInput) bool { return input.Field == name }); at >= 0 {
			built.Secrets[at].GenerateIf = field
		}
	}
	schemas := handler.Layout.Schemas(schemaBudget / (1 + len(kind.Also)))
	maps.Copy(schemas.Spec.Properties, rules.Extra)
	built.Spec.Properties = map[string]extv1.JSONSchemaProps{"forProvider": schemas.Spec}
	built.Status.Properties = map[string]extv1.JSONSchemaProps{"atProvider": schemas.Status}
	built.Singletons = schemas.Singletons
	return built, nil
}

// rowOf returns an empty row for a type that Upbound's tables do not have.
func (r *Release) rowOf(t tfschema.Type) *upbound.Kind {
	if r.cloud == nil || t.Data || r.cloud.Kinds[t.Name] == nil {
		return &upbound.Kind{}
	}
	return r.cloud.Kinds[t.Name]
}

// namingOf lets the user name a resource only if that name decides which one is made. Otherwise a create
// that was cut short would be looked for in vain, and made again.
func namingOf(row *upbound.Kind, block *tfschema.Block) dialect.Naming {
	naming := dialect.Naming{IDFormat: row.IDFormat, Defaults: map[string]string{}}
	argument := block.Field(row.Argument)
	switch named := strings.HasPrefix(row.Naming, "name"); {
	case row.Naming == "attribute":
		naming.Attribute = row.Argument
	case named && argument != nil && argument.IsArgument():
		naming.ByUser, naming.Argument = true, row.Argument
	case named:
		naming.ByUser = row.IDFormat != "" && !strings.Contains(row.IDFormat, "{external_name}")
	}
	return naming
}

func notInSpec(row *upbound.Kind, rules dialect.Kind) []string {
	paths := slices.Concat(row.Facts[upbound.StatusOnly], row.Facts[upbound.Absent])
	// The older SDK calls every id optional, although only a data source can be given one.
	if id := rules.Schema.Field("id"); id != nil && id.Computed && !rules.Type.Data {
		paths = append(paths, "id")
	}
	if argument := rules.Naming.Argument; rules.Naming.ByUser && argument != "" {
		paths = append(paths, argument, argument+"_prefix")
	}
	return paths
}

// distinctive matches the values that only one resource can have.
var distinctive = regexp.MustCompile(`^(external-name|id)|^(status|spec):(arn|id|self_link|identifier|email)$`)

func (r *Release) references(row *upbound.Kind, fields *layout.Layout) []external.Reference {
	var all []external.Reference
	for _, listed := range row.References {
		target := r.cloud.Kinds[listed.Target]
		if target == nil {
			continue
		}
		reference := external.Reference{
			Ref: listed.Ref, Selector: listed.Selector, ToVersion: target.Cluster[0], ToTwinVersion: target.Namespaced[0],
			SharedValue: !distinctive.MatchString(listed.Value),
		}
		reference.To.Group, reference.To.Kind = target.Group, target.Kind
		switch how, detail, _ := strings.Cut(listed.Value, ":"); how {
		case "id", "special":
			reference.From = "status.atProvider.id"
		case "id-without":
			reference.From, reference.Transform = "status.atProvider.id", func(id string) string { return strings.TrimPrefix(id, detail) }
		case "external-name-with":
			reference.Transform = func(name string) string { return detail + name }
		case "status":
			reference.From = "status.atProvider." + layout.Camel(detail)
		case "spec":
			reference.From, reference.OrFrom = "spec.forProvider."+layout.Camel(detail), "status.atProvider."+layout.Camel(detail)
		}
		if reference, possible := fields.Refer(listed.Field, reference); possible {
			all = append(all, reference)
		}
	}
	return all
}
