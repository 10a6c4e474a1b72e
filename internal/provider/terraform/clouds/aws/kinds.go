package aws

import (
	"context"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/adjust"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

func (aws) Adjust(kind *dialect.Kind) {
	if kind.Type.Data {
		adjustRegion(kind)
		return
	}
	if special := specials[kind.Type.Name]; special != nil {
		special(kind)
	}
	kind.Usual = usual
	adjustImport(kind)
	adjustSetting(kind)
	adjustRegion(kind)
	adjustTags(kind)
	adjustRetries(kind)
}

var specials = map[string]func(*dialect.Kind){
	"aws_db_instance": func(kind *dialect.Kind) {
		adjust.Generate(kind, "password", generatePassword)
		// Asked to import an instance that is missing, the provider answers with the region's only one.
		kind.Is = func(id string, state tfschema.Values) bool {
			return slices.ContainsFunc([]string{"id", "identifier", "arn"}, func(name string) bool { return strings.EqualFold(adjust.Text(state, name), id) })
		}
		kind.NotReady = unusable("creating", "deleting", "failed", "starting", "stopped", "stopping")
	},
	"aws_rds_cluster":                   func(kind *dialect.Kind) { adjust.Generate(kind, "master_password", generatePassword) },
	"aws_docdb_cluster":                 func(kind *dialect.Kind) { adjust.Generate(kind, "master_password", generatePassword) },
	"aws_elasticache_replication_group": func(kind *dialect.Kind) { adjust.Generate(kind, "auth_token", "autoGenerateAuthToken") },
	"aws_elasticache_serverless_cache":  func(kind *dialect.Kind) { adjust.Publish(kind, adjust.Endpoints("endpoint", "reader_endpoint")) },
	"aws_memorydb_cluster":              func(kind *dialect.Kind) { adjust.Publish(kind, adjust.Endpoints("cluster_endpoint")) },
	"aws_eks_cluster":                   func(kind *dialect.Kind) { kind.NotReady = unusable("CREATING", "DELETING", "FAILED", "PENDING") },
	"aws_iam_policy":                    func(kind *dialect.Kind) { kind.Naming.Defaults["path"] = "/" },
	"aws_ecs_cluster": func(kind *dialect.Kind) {
		kind.Naming = dialect.Naming{ByUser: true, Argument: "name", IDFormat: "{external_name}"}
	},
	"aws_kms_alias": func(kind *dialect.Kind) {
		kind.Naming = dialect.Naming{ByUser: true, Argument: "name", IDFormat: "alias/{external_name}"}
		kind.Prepare = func(_ context.Context, call dialect.Call, arguments tfschema.Values) error {
			arguments["name"] = "alias/" + call.ExternalName
			return nil
		}
	},
}

const generatePassword = "autoGeneratePassword"

func unusable(statuses ...string) func(tfschema.Values) string {
	return func(state tfschema.Values) string {
		if status := adjust.Text(state, "status"); slices.Contains(statuses, status) {
			return "Its status in AWS is " + status
		}
		return ""
	}
}

// adjustRegion leaves alone the few types whose argument of that name means something else.
func adjustRegion(kind *dialect.Kind) {
	region := kind.Schema.Field(regionField)
	if region == nil || !region.Optional || !region.Computed || region.Deprecated || region.ValueType() != cty.String {
		return
	}
	kind.Required = append(kind.Required, regionField)
	// There is one bucket of a name, whichever region it is asked for in.
	if kind.Type.Name != "aws_s3_bucket" {
		kind.Scope = append(kind.Scope, regionField)
	}
	bare := kind.ImportID
	kind.ImportID = func(call dialect.Call, id string) string {
		if bare != nil {
			id = bare(call, id)
		}
		return id + "@" + adjust.Text(call.Arguments, regionField)
	}
}
