package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/test/clouds"
)

// An awsCase is one kind's life. Calls are those of clouds.AWS.Call.
type awsCase struct {
	// Kind is SERVICE/VERSION/KIND. A global one has no region.
	Kind   string `json:"kind"`
	Global bool   `json:"global"`
	// Plural is given where it cannot be guessed.
	Plural string `json:"plural"`
	// Given are calls that make what the resource needs. Their IDs become $vpc, $subnet, $sg and $zone.
	Given []string `json:"given"`
	// Create is spec.forProvider, and Update a patch of it.
	Create map[string]any `json:"create"`
	Update map[string]any `json:"update"`
	// Look is a call whose answer holds Want, by default "second", after the update and not after Drift.
	Look  string `json:"look"`
	Want  string `json:"want"`
	Drift string `json:"drift"`
	// After deletion, Look no longer finds Want; or the call Gone is refused; or Look finds Leaves.
	Gone   string `json:"gone"`
	Leaves string `json:"leaves"`
	// Mentions is in each request about the resource, if neither of its names is.
	Mentions string `json:"mentions"`
	// LosesTags is set where moto drops the tags given at creation.
	LosesTags bool `json:"losesTags"`
}

// startAWSPlane returns a plane with the AWS provider, and a default ProviderConfig that leads to an empty moto.
func startAWSPlane(t testing.TB, activate []string, args ...string) (cloudPlane, *clouds.AWS) {
	t.Helper()
	p := newCloudPlane(t, []string{"aws"}, args...)
	aws := clouds.StartAWS(t, p.proxy, program(t, "moto_server"))
	p.env = append(p.env, eksEnv(t)...)
	p.start(t)
	p.installProvider(t, "aws", activate...)
	p.apply(t, "", credentialsSecret("aws", clouds.AWSCredentials)+awsConfig(aws, "default", ""))
	return p, aws
}

func TestAWS(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/clouds/aws.yaml")
	noError(t, err)
	var cases []awsCase
	noError(t, yaml.UnmarshalStrict(text, &cases))
	activate := []string{"clusters.eks.aws.*", "clusterauths.eks.aws.*", "aliases.kms.aws.*"}
	for _, c := range cases {
		parts := strings.Split(c.Kind, "/")
		plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: parts[2]})
		activate = append(activate, cmp.Or(c.Plural, plural.Resource)+"."+parts[0]+".aws.*")
	}
	p, aws := startAWSPlane(t, activate, "--poll-interval", "30s")
	tests := awsConfigTests(p, aws)
	for _, c := range cases {
		parts := strings.Split(c.Kind, "/")
		tests[parts[0]+"."+parts[2]] = func(t *testing.T) { c.run(t, p, aws) }
	}
	together(t, tests)
}

var givenID = regexp.MustCompile(`<vpcId>(?P<vpc>[^<]+)|<subnetId>(?P<subnet>[^<]+)|<groupId>(?P<sg>[^<]+)|hostedzone/(?P<zone>\w+)`)

func (c awsCase) run(t *testing.T, p cloudPlane, aws *clouds.AWS) {
	parts := strings.Split(c.Kind, "/")
	r := &awsRemote{awsCase: c, plane: p, aws: aws, variables: map[string]string{"NAME": strings.ToLower(parts[0] + "-" + parts[2] + "-test")}}
	for _, call := range c.Given {
		answer, err := r.call(t, call)
		noError(t, err)
		for _, match := range givenID.FindAllStringSubmatch(answer, -1) {
			for i, name := range givenID.SubexpNames() {
				r.variables[name] = cmp.Or(r.variables[name], match[i])
			}
		}
	}
	parameters := maps.Clone(c.Create)
	if !c.Global {
		parameters["region"] = clouds.AWSRegion
	}
	manifest := fmt.Sprintf("{apiVersion: %s.aws.upbound.io/%s, kind: %s, metadata: {name: $NAME}, spec: {forProvider: %s}}",
		parts[0], parts[1], parts[2], asJSON(t, parameters))
	liveALife(t, p, r.expand(manifest), r.expand(asJSON(t, c.Update)), r)
}

func asJSON(t testing.TB, fields map[string]any) string {
	t.Helper()
	text, err := json.Marshal(fields)
	noError(t, err)
	return string(text)
}

type awsRemote struct {
	awsCase
	plane     cloudPlane
	aws       *clouds.AWS
	variables map[string]string
}

func (r *awsRemote) expand(text string) string {
	return os.Expand(text, func(name string) string { return r.variables[name] })
}

func (r *awsRemote) call(t *testing.T, call string) (string, error) {
	return r.aws.Call(t.Context(), r.expand(call))
}

func (r *awsRemote) created(t *testing.T, object *unstructured.Unstructured) {
	r.variables["ID"], r.variables["ARN"] = object.GetAnnotations()[externalNameAnnotation], fieldOf(object, "status", "atProvider", "arn")
	if r.LosesTags {
		r.plane.lookAgain(t, object)
	}
}

func (r *awsRemote) updated(t *testing.T) error {
	answer, err := r.call(t, r.Look)
	return errors.Join(err, holdsAll(answer, []string{r.expand(cmp.Or(r.Want, "second"))}))
}

func (r *awsRemote) drift(t *testing.T) {
	_, err := r.call(t, r.Drift)
	noError(t, err)
}

func (r *awsRemote) gone(t *testing.T) error {
	answer, err := r.call(t, cmp.Or(r.Gone, r.Look))
	var refused *clouds.RefusedError
	switch {
	case errors.As(err, &refused) && refused.Status < http.StatusInternalServerError:
		return nil
	case err != nil:
		return err
	case r.Leaves != "":
		return holdsAll(answer, []string{r.Leaves})
	case r.Gone != "" || r.updated(t) == nil:
		return fmt.Errorf("it is still there: %s", answer)
	}
	return nil
}

func (r *awsRemote) writes() (count int) {
	for _, request := range r.aws.Writes() {
		if strings.Contains(request, r.variables["NAME"]) || strings.Contains(request, r.expand(cmp.Or(r.Mentions, "$ID"))) {
			count++
		}
	}
	return count
}
