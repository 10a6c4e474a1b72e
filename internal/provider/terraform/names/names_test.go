package names_test

import (
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/provider/terraform/names"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
	"github.com/monoplane/monoplane/internal/provider/terraform/upbound"
)

// Stored objects are found by these names, so none may ever change.
func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"github_branch_policy":   "BranchPolicy branchpolicies.github.terraform.monoplane.dev v1alpha1 github.terraform.m.monoplane.dev/v1alpha1",
		"data.github_users":      "Users userses.data.github.terraform.monoplane.dev v1alpha1 data.github.terraform.m.monoplane.dev/v1alpha1",
		"data.external":          "External externals.data.external.terraform.monoplane.dev v1alpha1 data.external.terraform.m.monoplane.dev/v1alpha1",
		"aws_db_instance":        "Instance instances.rds.aws.upbound.io v1beta3,v1beta1[],v1beta2[] rds.aws.m.upbound.io/v1beta1",
		"aws_novel_widget_set":   "WidgetSet widgetsets.novel.aws.upbound.io v1beta1 novel.aws.m.upbound.io/v1beta1",
		"data.aws_vpc":           "Vpc vpcs.data.aws.terraform.monoplane.dev v1alpha1 data.aws.terraform.m.monoplane.dev/v1alpha1",
		"google_pubsub_topic":    "Topic topics.pubsub.gcp.upbound.io v1beta2,v1beta1[] pubsub.gcp.m.upbound.io/v1beta1",
		"azurerm_resource_group": "ResourceGroup resourcegroups.azure.upbound.io v1beta1 azure.m.upbound.io/v1beta1",
	} {
		name, data := strings.CutPrefix(name, "data.")
		provider, _, _ := strings.Cut(name, "_")
		shape := names.Assign(provider, upbound.For(provider), []tfschema.Type{{Name: name, Data: data}}, nil)[0]
		versions := shape.Version
		for _, other := range shape.Also {
			versions += "," + other.Name + map[bool]string{true: "[]"}[other.Lists]
		}
		if got := shape.Kind + " " + shape.Plural + "." + shape.Group + " " + versions + " " + shape.GroupVersionKind(true).GroupVersion().String(); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestNamesThatWouldClash(t *testing.T) {
	var types []tfschema.Type
	for _, name := range []string{"x_provider_config", "x_user", "x_users", "x_user_list", "x_" + strings.Repeat("long_", 20)} {
		types = append(types, tfschema.Type{Name: name})
	}
	shapes := names.Assign("x", nil, types, nil)
	if shapes[0].Kind == "ProviderConfig" || shapes[1].ListKind == "" || shapes[2].Singular == "" || len(shapes[4].Kind+"-List") > 63 {
		t.Errorf("got %+v", shapes)
	}
}
