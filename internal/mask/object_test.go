package mask

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func objectOf(t *testing.T, fields string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("{kind: Thing, note: in plain sight, "+fields+"}"), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestAnObjectIsShownWithoutSecrets(t *testing.T) {
	// The mask knows hunter22, whose base64 is aHVudGVyMjI=, and has not heard of s3same.
	for name, fields := range map[string]string{
		"a known value":            `spec: {dsn: "postgres://app:hunter22@db"}`,
		"a known value, encoded":   `spec: {list: [aHVudGVyMjI=]}`,
		"an embedded Secret":       `spec: {manifest: {kind: Secret, stringData: {a: s3same}}}`,
		"an observed Secret":       `status: {all: [{manifest: {kind: Secret, data: {a: s3same}}}]}`,
		"a Secret of a bad shape":  `spec: {manifest: {kind: Secret, data: s3same}}`,
		"a message that quotes it": `spec: {manifest: {kind: Secret, stringData: {a: s3same}}}, status: {message: s3same is refused}`,
		"a Secret as YAML":         `data: {a: "kind: Secret\nstringData:\n  a: s3same"}`,
		"a Secret as JSON":         `metadata: {annotations: {original: '{"data":{"a":"s3same"},"kind":"Secret"}'}}`,
		"what kubectl keeps":       `metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: s3same}}`,
		"a field called password":  `spec: {values: {adminPassword: s3same}}`,
		"a variable called token":  `spec: {env: [{name: API_TOKEN, value: s3same}]}`,
		"a change to a password":   `spec: {fields: [{path: "values[db.password]", from: s3same, to: s3same}]}`,
	} {
		m, object := New(nil), objectOf(t, fields)
		m.add("hunter22", true)
		before := fmt.Sprint(object)
		m.Inspect(object)
		shown, _ := json.Marshal(m.Object(object))
		if slices.ContainsFunc([]string{"hunter22", "aHVudGVyMjI", "s3same"}, func(secret string) bool { return strings.Contains(string(shown), secret) }) {
			t.Errorf("%s shows: %s", name, shown)
		}
		if !strings.Contains(string(shown), "in plain sight") || fmt.Sprint(object) != before {
			t.Errorf("%s: too much is hidden, or the object was changed: %s", name, shown)
		}
	}
}

func TestInspectNamesSecrets(t *testing.T) {
	var got []string
	for _, ref := range New(nil).Inspect(objectOf(t, `metadata: {name: own, namespace: shop}, spec: {
  writeConnectionSecretToRef: {name: a, namespace: other}, forProvider: {tokensSecretRef: [{name: b}], directoryRef: {name: site}},
  resourceRefs: [{kind: Secret, name: c}, {kind: File, name: page}]}`)) {
		got = append(got, ref.String())
	}
	if slices.Sort(got); strings.Join(got, ", ") != "Secret other/a, Secret shop/b, Secret shop/c" {
		t.Errorf("got %q", got)
	}
}
