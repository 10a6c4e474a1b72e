package importer

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/tfstate"
)

func namesOf(addresses ...string) map[string]string {
	var items []*item
	for _, address := range addresses {
		items = append(items, &item{Outcome: Outcome{Source: address}, entry: &tfstate.Entry{Type: "aws_vpc"}})
	}
	name(items)
	names := map[string]string{}
	for _, it := range items {
		names[it.Source] = it.name
	}
	return names
}

func TestNamesComeFromAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"aws_vpc.main_vpc": "main-vpc", `module.net["EU"].module.inner.aws_vpc.this[0]`: "net-eu-inner-this-0",
	} {
		if got := namesOf(address)[address]; got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestNamesAreValidUniqueAndIndependentOfOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		addresses := rapid.SliceOfDistinct(rapid.StringMatching(`aws_vpc\.(x{70})?[aA_ü-]{1,3}`), rapid.ID).Draw(t, "addresses")
		names, taken := namesOf(addresses...), map[string]bool{}
		for address, name := range names {
			if taken[name] || len(validation.IsDNS1123Label(name)) > 0 {
				t.Fatalf("%s is named %q", address, name)
			}
			taken[name] = true
		}
		slices.Reverse(addresses)
		if diff := cmp.Diff(names, namesOf(addresses...)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestSecretsOfEveryForm(t *testing.T) {
	refer := func(mayRead, withValues bool) (external.Fields, []Secret) {
		it := &item{name: "db", kind: external.Kind{Shape: external.Shape{Kind: "Broker"}, Secrets: []external.SecretInput{
			{Field: "envSecretRef", Form: external.WholeSecret}, {Field: "user.keysSecretRef", Form: external.ManyKeys}, {Field: "pinSecretRef"}, {Field: "unsetSecretRef"},
		}}}
		found := external.Description{
			Parameters:   external.Fields{"envSecretRef": map[string]any{}, "pinSecretRef": map[string]any{}, "user": []any{map[string]any{"keysSecretRef": []any{map[string]any{}}}}},
			Secrets:      map[string]string{"envSecretRef": `{"A":"live"}`, "user[0].keysSecretRef[0]": "live", "pinSecretRef": external.Unknown},
			SavedSecrets: map[string]string{"user[0].keysSecretRef[0]": "saved"},
		}
		(&run{Request: Request{Namespace: "team", WithSecrets: withValues}}).referToSecrets(it, found, mayRead)
		return found.Parameters, it.Secrets
	}
	keyed := func(value string) Secret {
		return Secret{Namespace: "team", Name: "db-broker", Keys: []string{"user.0.keys.0", "pin"}, Values: map[string]string{"user.0.keys.0": value}}
	}
	parameters, secrets := refer(true, true)
	want := external.Fields{
		"envSecretRef": map[string]any{"name": "db-broker-1"}, "pinSecretRef": map[string]any{"name": "db-broker", "key": "pin"},
		"user": []any{map[string]any{"keysSecretRef": []any{map[string]any{"name": "db-broker", "key": "user.0.keys.0"}}}},
	}
	whole := Secret{Namespace: "team", Name: "db-broker-1", Keys: []string{"A"}, Values: map[string]string{"A": "live"}}
	if diff := cmp.Diff(want, parameters) + cmp.Diff([]Secret{whole, keyed("live")}, secrets); diff != "" {
		t.Error(diff)
	}
	parameters, secrets = refer(false, true)
	delete(want, "envSecretRef")
	if diff := cmp.Diff(want, parameters) + cmp.Diff([]Secret{keyed("saved")}, secrets); diff != "" {
		t.Errorf("for a user who may not read them: %s", diff)
	}
	if _, secrets = refer(true, false); secrets[0].Values != nil || secrets[1].Values != nil {
		t.Errorf("values that were not asked for: %v", secrets)
	}
}

func TestAddressesStayText(t *testing.T) {
	result := Result{Outcomes: []Outcome{
		{Source: "a\n---\nkind: Secret", Reason: "no\u2028kind: Secret"},
		{Source: `aws_vpc.a["it's"]`, Managed: true, Manifest: map[string]any{"apiVersion": "v1", "kind": "Thing", "metadata": map[string]any{"name": "a"}}},
	}}
	text, err := result.Manifests()
	if found := manifest.Parse("output", []byte(text)); err != nil || found.Err() != nil || len(found.Documents) != 1 {
		t.Errorf("%v, %v in:\n%s", err, found.Err(), text)
	}
	if advice := result.Advice(Request{Entries: make([]tfstate.Entry, 2)}, ""); !strings.Contains(advice, `state rm 'aws_vpc.a["it'\''s"]'`) {
		t.Error(advice)
	}
}

func TestTooManyResourcesAreRefused(t *testing.T) {
	if err := (Request{IDs: make([]string, MaxResources+1)}).check(); err == nil || !strings.Contains(err.Error(), "at most 5000") {
		t.Errorf("got %v", err)
	}
}

func TestASecretThatIsLeftOutIsNoted(t *testing.T) {
	it := &item{name: "db", kind: external.Kind{Secrets: []external.SecretInput{{Field: "pinSecretRef"}}}}
	found := external.Description{Parameters: external.Fields{"pinSecretRef": map[string]any{}}, Secrets: map[string]string{"pinSecretRef": "1234"}}
	(&run{}).referToSecrets(it, found, false)
	if diff := cmp.Diff([]string{"left out, since you may not read its value: pinSecretRef"}, it.Notes); diff != "" {
		t.Error(diff)
	}
}

func TestInlineRulesAreFound(t *testing.T) {
	rules := []any{map[string]any{"fromPort": 443}}
	if diff := cmp.Diff([]string{"ingress"}, inlineRules(external.Kind{}, external.Fields{"ingress": rules, "egress": []any{}, "other": rules})); diff != "" {
		t.Error(diff)
	}
}
