package aws

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/adjust"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
)

// A locator builds the text by which a resource is imported from its arguments, or "" if they do not say.
type locator func(dialect.Call) string

// importedByArguments holds the types that cannot be imported by their id, which is their external name.
var importedByArguments = map[string]locator{
	"aws_route":                       joined("_", "route_table_id", "destination_cidr_block|destination_ipv6_cidr_block|destination_prefix_list_id"),
	"aws_route_table_association":     joined("/", "subnet_id|gateway_id", "route_table_id"),
	"aws_security_group_rule":         securityGroupRule,
	"aws_iam_role_policy_attachment":  joined("/", "role", "policy_arn"),
	"aws_iam_user_policy_attachment":  joined("/", "user", "policy_arn"),
	"aws_iam_group_policy_attachment": joined("/", "group", "policy_arn"),
	"aws_s3_object":                   joined("/", "bucket", "key"),
}

// predictable holds further types that AWS names, and that can be found by their arguments after an interrupted create.
var predictable = map[string]locator{
	"aws_db_instance": joined("", "identifier"),
	"aws_sqs_queue":   queueURL,
}

func adjustImport(kind *dialect.Kind) {
	kind.Predict = predictable[kind.Type.Name]
	if locate := importedByArguments[kind.Type.Name]; locate != nil {
		kind.Predict = locate
		kind.ImportID = func(call dialect.Call, id string) string { return cmp.Or(locate(call), id) }
	}
}

// joined needs each of the parts, which is the first that is set of the arguments between its bars.
func joined(separator string, parts ...string) locator {
	return func(call dialect.Call) string {
		values := make([]string, len(parts))
		for i, part := range parts {
			for argument := range strings.SplitSeq(part, "|") {
				values[i] = cmp.Or(values[i], adjust.Text(call.Arguments, argument))
			}
		}
		if slices.Contains(values, "") {
			return ""
		}
		return strings.Join(values, separator)
	}
}

func securityGroupRule(call dialect.Call) string {
	var peers []string
	for _, list := range []string{"cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids"} {
		items, _ := call.Arguments[list].([]any)
		for _, item := range items {
			peers = append(peers, fmt.Sprint(item))
		}
	}
	if call.Arguments["self"] == true {
		peers = append(peers, "self")
	}
	if group := adjust.Text(call.Arguments, "source_security_group_id"); group != "" {
		peers = append(peers, group)
	}
	rule := joined("_", "security_group_id", "type", "protocol", "from_port", "to_port")(call)
	if rule == "" || len(peers) == 0 {
		return ""
	}
	return rule + "_" + strings.Join(peers, "_")
}

func queueURL(call dialect.Call) string {
	a := call.Connection.Account().(*account)
	name, known := adjust.Text(call.Arguments, "name"), a.known.Load()
	if name == "" || known == nil {
		return ""
	}
	return fmt.Sprintf("https://sqs.%s.%s/%s/%s", adjust.Text(call.Arguments, regionField), a.partition.domain, known.id, name)
}
