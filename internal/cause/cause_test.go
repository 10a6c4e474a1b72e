package cause

import (
	"errors"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestMarksSurviveWrapping(t *testing.T) {
	plain, secret := errors.New("gone"), Object{"v1", "Secret", "a", "b"}
	wrapped := fmt.Errorf("reading: %w", Mark(SecretMissing, secret, plain))
	if !errors.Is(wrapped, plain) || wrapped.Error() != "reading: gone" || Mark(Failed, secret, nil) != nil || Fallback(Failed, secret, nil) != nil {
		t.Errorf("a mark changes the error: %v", wrapped)
	}
	for want, err := range map[Cause]error{
		{}:                           plain,
		{SecretMissing, secret}:      Fallback(Failed, Object{}, wrapped),
		{CredentialsMissing, secret}: Mark(CredentialsMissing, secret, wrapped),
	} {
		if have := Of(err); have != want {
			t.Errorf("want %v, have %v", want, have)
		}
	}
}

func TestReported(t *testing.T) {
	const (
		failing = "{type: Synced, status: 'False', reason: ReconcileError}"
		synced  = "{type: Synced, status: 'True'}"
		blocked = "{type: monoplane.dev/Blocked, status: 'True', reason: SecretMissing, message: v1 Secret a/b}"
		managed = "spec: {forProvider: {}}, "
		deleted = "metadata: {name: one, deletionTimestamp: '2026-01-01T00:00:00Z', finalizers: [%s]}, "
	)
	self, secret := Object{"g/v1", "K", "", "one"}, Object{"v1", "Secret", "a", "b"}
	for name, test := range map[string]struct {
		fields, conditions string
		want               Cause
	}{
		"healthy":                    {"", synced, Cause{}},
		"its own":                    {managed, failing + "," + blocked, Cause{SecretMissing, secret}},
		"from below":                 {"", synced + "," + blocked, Cause{SecretMissing, secret}},
		"left over":                  {managed, synced + "," + blocked, Cause{}},
		"a packaged provider's":      {managed, failing, Cause{ProviderError, self}},
		"paused":                     {"", "{type: Synced, status: 'False', reason: ReconcilePaused}," + blocked, Cause{Paused, self}},
		"held":                       {"", "{type: ChangesApproved, status: 'False', reason: ApprovalPending}", Cause{ApprovalPending, self}},
		"a foreign finalizer":        {fmt.Sprintf(deleted, "notcrossplane.io/keep"), synced, Cause{HeldByFinalizer, self}},
		"the plane's own finalizers": {fmt.Sprintf(deleted, "monoplane.dev/ordering, in-use.crossplane.io, foregroundDeletion"), synced, Cause{}},
	} {
		object := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte("{apiVersion: g/v1, kind: K, "+test.fields+"status: {conditions: ["+test.conditions+"]}}"), object); err != nil {
			t.Fatal(err)
		}
		object.SetName("one")
		if have, found := Reported(object); have != test.want || found != (have != Cause{}) {
			t.Errorf("%s: want %v, have %v", name, test.want, have)
		}
	}
}

func FuzzAnObjectIsReadAsItWasWritten(f *testing.F) {
	for _, seed := range []string{"v1 Secret a/b", "g/v1 Kind", "g/v1 Kind a name", "", " ", "v1 Secret /"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message string) {
		// What is half a name may lose that half, once.
		first := parseObject(Cause{Failed, parseObject(message)}.Condition().Message)
		if second := parseObject(Cause{Failed, first}.Condition().Message); second.Kind != first.Kind || second.APIVersion != first.APIVersion || first.Namespace != "" && first.Name != "" && second != first {
			t.Errorf("%q is read as %+v, and then as %+v", message, first, second)
		}
	})
}
