package aws

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// A listing is a data source that selects by tags, and its attribute with the ids.
type listing struct{ dataSource, attribute string }

// listings holds types that AWS names, and whose create request has no token that would make a repeat harmless.
var listings = map[string]listing{
	"aws_vpc":            {"aws_vpcs", "ids"},
	"aws_subnet":         {"aws_subnets", "ids"},
	"aws_security_group": {"aws_security_groups", "ids"},
	"aws_eip":            {"aws_eips", "allocation_ids"},
}

func adjustTags(kind *dialect.Kind) {
	if tags := kind.Schema.Field("tags"); tags == nil || !tags.IsArgument() || tags.ValueType() != cty.Map(cty.String) {
		return
	}
	kind.Prepare, kind.BearsMarks = addTags, bearsMarks
	if list, listed := listings[kind.Type.Name]; listed {
		kind.Marked = list.marked
	}
}

// marks are the tags that say which object manages a resource.
func marks(call dialect.Call) map[string]any {
	return map[string]any{
		"crossplane-kind":           strings.ToLower(call.GroupKind.String()),
		"crossplane-name":           cmp.Or(call.Name, external.Unknown),
		"crossplane-providerconfig": call.ConfigName,
	}
}

func addTags(_ context.Context, call dialect.Call, arguments tfschema.Values) error {
	if call.ReadOnly || call.Imported || arguments["tags"] == external.Unknown {
		return nil
	}
	own, _ := arguments["tags"].(map[string]any)
	tags := map[string]any{}
	maps.Copy(tags, own)
	maps.Copy(tags, marks(call))
	arguments["tags"] = tags
	return nil
}

func bearsMarks(call dialect.Call, state tfschema.Values) bool {
	tags, _ := state["tags"].(map[string]any)
	for key, value := range marks(call) {
		if tags[key] != value {
			return false
		}
	}
	return true
}

func (l listing) marked(ctx context.Context, call dialect.Call) (ids []string, err error) {
	arguments := tfschema.Values{"tags": marks(call)}
	if region := call.Arguments[regionField]; region != nil {
		arguments[regionField] = region
	}
	found, err := call.Connection.ReadData(ctx, call.Settings, l.dataSource, arguments)
	items, _ := found[l.attribute].([]any)
	for _, item := range items {
		ids = append(ids, fmt.Sprint(item))
	}
	return ids, err
}
