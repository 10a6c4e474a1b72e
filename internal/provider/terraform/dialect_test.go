package terraform_test

import (
	"context"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
	"github.com/monoplane/monoplane/test/plugins"
)

// cloudLike names the toy's users as a cloud would: by the object's name, in the account's default zone.
type cloudLike struct {
	config   external.ConfigKind
	endpoint string
}

func (c cloudLike) Config() external.ConfigKind          { return c.config }
func (cloudLike) Kinds() []external.Kind                 { return nil }
func (cloudLike) Server(context.Context) (string, error) { return "the account", nil }

func (c cloudLike) Connect(context.Context, external.Config, dialect.Plugin) (dialect.Account, error) {
	return c, nil
}

func (cloudLike) Values(context.Context) (map[string]string, error) {
	return map[string]string{"zone": "north"}, nil
}

func (c cloudLike) Settings(context.Context, external.Fields) (dialect.Settings, error) {
	return dialect.Settings{Arguments: tfschema.Values{"endpoint": c.endpoint}}, nil
}

func (cloudLike) Adjust(kind *dialect.Kind) {
	if kind.Type.Name != "toy_user" {
		return
	}
	kind.Naming = dialect.Naming{ByUser: true, Argument: "name", IDFormat: "{provider.zone}/{external_name}"}
	kind.Extra["autoGeneratePassword"], kind.Generate["password"] = extv1.JSONSchemaProps{Type: "boolean"}, "autoGeneratePassword"
	kind.ImportID = func(_ dialect.Call, id string) string { return id[len("north/"):] }
}

func TestKindThatTheUserNames(t *testing.T) {
	r, w := toyRig(t)
	r.stop()
	toy := plugins.Toy(t, "1.0.0")
	r.run(open(t, toy, cloudLike{open(t, toy, nil).Provider().Config, w.url}), "toy_user")

	w.once("create", crashAfter)
	user := r.ready(r.apply("User alice", "spec: {forProvider: {autoGeneratePassword: true, passwordSecretRef: {name: generated, key: password}}}"))
	r.steady(user)
	equal(t, w.count("create"), 1)
	equal(t, len(r.secret("generated", "password")) > 20, true)
	equal(t, w.last("create").Record["password"], any(r.secret("generated", "password")))

	// A lost Secret gets the same password again, so the resource keeps it.
	password, updates := r.secret("generated", "password"), w.count("update")
	secret := kube.SecretRef(user.Namespace, "generated")
	r.delete(secret)
	r.look(user)
	equal(t, r.secret("generated", "password"), password)
	equal(t, w.count("update"), updates)

	// The default, written out, is the same resource.
	r.stuck(r.apply("User /alice", "spec: {forProvider: {zone: north}}"), `toy_user "alice" zone="north" is already owned`)
	r.remove(user)
}

// The references are filled in before any config is needed, so no plugin runs.
func TestReferencesWithinListsAndAcrossGroups(t *testing.T) {
	r := newRig(t)
	release := open(t, plugins.Find(t, "aws"), nil)
	r.run(release, "aws_instance")
	r.serve(release, "aws_kms_key")
	r.serve(release, "aws_security_group")
	const created = "metadata: {labels: {use: web}, annotations: {crossplane.io/external-name: %s, crossplane.io/external-create-succeeded: '2020-01-01T00:00:00Z'}}, spec: {forProvider: {}}"
	r.apply("Key /disk", created, "key-1")
	r.apply("SecurityGroup /web", created, "sg-1")
	instance := r.apply("Instance /a", `spec: {forProvider: {vpcSecurityGroupIdSelector: {matchLabels: {use: web}},
		ebsBlockDevice: [{deviceName: a, kmsKeyIdRef: {name: disk}}, {deviceName: b}, {deviceName: c, kmsKeyIdRef: {name: other}}]}}`)
	r.stuck(instance, "spec.forProvider.ebsBlockDevice[2].kmsKeyIdRef", "Key other does not exist")

	r.apply("Key /other", created, "key-2")
	until(r, func() string { return r.field(instance, "spec.forProvider.ebsBlockDevice") },
		`[{"deviceName":"a","kmsKeyId":"key-1","kmsKeyIdRef":{"name":"disk"}},{"deviceName":"b"},{"deviceName":"c","kmsKeyId":"key-2","kmsKeyIdRef":{"name":"other"}}]`)
	equal(t, r.field(instance, "spec.forProvider.vpcSecurityGroupIds"), `["sg-1"]`)
}
