package e2e

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/test/postgres"
)

// A holding is an external resource, as its own server tells of it.
type holding struct {
	piece
	id, settings string
	// object is the managed resource that its tags name.
	object string
}

// A sighting is what a check has found, and the next one expects to find again.
type sighting struct {
	ids       map[piece]string
	passwords map[string]string
}

func (s *soak) sqlHoldings() (held []holding) {
	var rows string
	eventuallyWithin(s, soakPatience, func() (err error) {
		rows, err = s.postgresql.Try(s.Context(), s.postgresql.Admin, `
			SELECT 'DATABASE', datname, oid, concat_ws(' ', datconnlimit, pg_get_userbyid(datdba) = datname, has_database_privilege('public', oid, 'CONNECT'))
			FROM pg_database WHERE datname !~ '^(postgres|template.)$'
			UNION ALL SELECT 'ROLE', rolname, oid, rolconnlimit::text FROM pg_roles WHERE rolname !~ '^(postgres|pg|pg_.*)$'`)
		return err
	})
	for row := range strings.Lines(rows) {
		fields := strings.Split(strings.TrimSpace(row), "|")
		held = append(held, holding{piece: piece{stackName.FindString(fields[1]), fields[0]}, id: fields[1] + " oid " + fields[2], settings: fields[3]})
	}
	return held
}

// An awsItem has the fields of any sort.
type awsItem struct {
	Vpc         string `xml:"vpcId"`
	Subnet      string `xml:"subnetId"`
	Group       string `xml:"groupId"`
	GroupName   string `xml:"groupName"`
	Block       string `xml:"cidrBlock"`
	RoleName    string `xml:"RoleName"`
	RoleID      string `xml:"RoleId"`
	Description string `xml:"Description"`
	Tags        []struct {
		Key   string `xml:"key"`
		Value string `xml:"value"`
	} `xml:"tagSet>item"`
}

func (i awsItem) tag(key string) string {
	for _, tag := range i.Tags {
		if tag.Key == key {
			return tag.Value
		}
	}
	return ""
}

// awsHoldings leaves out what the account began with, and the group that comes with each VPC.
func (s *soak) awsHoldings() (held []holding) {
	var account struct {
		Vpcs    []awsItem `xml:"vpcSet>item"`
		Subnets []awsItem `xml:"subnetSet>item"`
		Groups  []awsItem `xml:"securityGroupInfo>item"`
		Roles   []awsItem `xml:"ListRolesResult>Roles>member"`
	}
	for _, call := range []string{"ec2 DescribeVpcs", "ec2 DescribeSubnets", "ec2 DescribeSecurityGroups", "iam ListRoles"} {
		noError(s, xml.Unmarshal([]byte(s.callAWS(call)), &account))
	}
	owners := map[string]string{}
	add := func(sort, id string, i awsItem, settings ...string) {
		object := i.tag("crossplane-name")
		held = append(held, holding{piece{stackName.FindString(object), sort}, id, strings.Join(append([]string{i.tag("size")}, settings...), " "), object})
	}
	for _, i := range account.Vpcs {
		owners[i.Vpc] = stackName.FindString(i.tag("crossplane-name"))
		add("Vpc", i.Vpc, i)
	}
	for _, i := range account.Subnets {
		add("Subnet", i.Subnet, i, i.Block, "in", owners[i.Vpc])
	}
	for _, i := range account.Groups {
		if i.GroupName != "default" {
			add("SecurityGroup", i.Group, i, "in", owners[i.Vpc])
		}
	}
	for _, i := range account.Roles {
		held = append(held, holding{piece: piece{stackName.FindString(i.RoleName), "Role"}, id: i.RoleName + " " + i.RoleID, settings: i.Description})
	}
	return slices.DeleteFunc(held, func(h holding) bool { return s.given[h.id] })
}

func (s *soak) callAWS(call string) (answer string) {
	s.Helper()
	answer, err := s.aws.Call(s.Context(), call)
	noError(s, err)
	return answer
}

// declared returns the settings of each external resource that the claims ask for.
func (s *soak) declared() map[piece]string {
	want := map[piece]string{}
	for _, c := range s.claims {
		size := strconv.Itoa(c.size)
		settings := map[string]string{"DATABASE": size + " t f", "ROLE": size}
		if c.composition == onAWS {
			settings = map[string]string{
				"Vpc": size, "Subnet": fmt.Sprintf("%s 10.0.%d.0/24 in %s", size, c.block, c.name), "SecurityGroup": size + " in " + c.name, "Role": size,
			}
		}
		for sort, text := range settings {
			want[piece{c.name, sort}] = text
		}
	}
	return want
}

// compareServers asks the servers, and takes nothing from the plane.
func (s *soak) compareServers(now sighting) (problems []string) {
	want := s.declared()
	for _, h := range append(s.sqlHoldings(), s.awsHoldings()...) {
		switch earlier := s.seen.ids[h.piece]; {
		case want[h.piece] == "":
			problems = append(problems, fmt.Sprintf("leaked: %s, which is %s", h.piece, h.id))
		case now.ids[h.piece] != "":
			problems = append(problems, fmt.Sprintf("doubled: %s, as %s and %s", h.piece, now.ids[h.piece], h.id))
		case earlier != "" && earlier != h.id && !s.ledger.isDoomed(h.piece):
			problems = append(problems, fmt.Sprintf("replaced: %s was %s, and is %s", h.piece, earlier, h.id))
		case h.settings != want[h.piece]:
			problems = append(problems, fmt.Sprintf("differs: %s has %q, want %q", h.piece, h.settings, want[h.piece]))
		}
		now.ids[h.piece] = h.id
	}
	for p := range want {
		if now.ids[p] == "" {
			problems = append(problems, "missing: "+p.String())
		}
	}
	return problems
}

// logIn does what each tenant would: it uses the Secret, and reads what it wrote at its first check.
func (s *soak) logIn(now sighting) (problems []string) {
	for _, c := range s.claims {
		if c.composition != onPostgreSQL {
			continue
		}
		secret, err := s.plane.typed.CoreV1().Secrets(c.namespace).Get(s.Context(), c.name, metav1.GetOptions{})
		if err != nil {
			problems = append(problems, fmt.Sprintf("no password: %s: %v", c.name, err))
			continue
		}
		user, password, earlier := string(secret.Data["username"]), string(secret.Data["password"]), s.seen.passwords[c.name]
		statements := "SELECT claim, (SELECT count(*) FROM pg_namespace WHERE nspname = user AND pg_get_userbyid(nspowner) = user) FROM public.marker"
		if earlier == "" {
			statements = "CREATE TABLE IF NOT EXISTS public.marker AS SELECT '" + c.name + "' AS claim; " + statements
		}
		want := c.name + map[bool]string{false: "|0", true: "|1"}[c.schema]
		switch got, err := s.postgresql.Try(s.Context(), postgres.Login{User: user, Password: password, Database: user}, statements); {
		case err != nil:
			problems = append(problems, fmt.Sprintf("unusable: %s: %v", c.name, err))
		case got != want:
			problems = append(problems, fmt.Sprintf("differs: %s has the marker and schemas %q, want %q", c.name, got, want))
		case earlier != "" && (password != earlier) != s.rotated[c.name]:
			problems = append(problems, fmt.Sprintf("password of %s: changed is %t, and asked for is %t", c.name, password != earlier, s.rotated[c.name]))
		}
		now.passwords[c.name] = password
	}
	return problems
}

func sqlResource(plural string) schema.GroupVersionResource {
	return soakResource("postgresql.sql.crossplane.io", "v1alpha1", plural)
}

var iamRoles = soakResource("iam.aws.upbound.io", "v1beta1", "roles")

// namedByAWS holds the kinds whose id the cloud chooses, by their sort.
var namedByAWS = map[string]schema.GroupVersionResource{
	"Vpc":           soakResource("ec2.aws.upbound.io", "v1beta1", "vpcs"),
	"Subnet":        soakResource("ec2.aws.upbound.io", "v1beta1", "subnets"),
	"SecurityGroup": soakResource("ec2.aws.upbound.io", "v1beta1", "securitygroups"),
}

// compareObjects wants so many objects of a resource, all of them at rest.
func (c *testClient) compareObjects(t testing.TB, resource schema.GroupVersionResource, want int) (problems []string) {
	objects := c.everyOf(t, resource)
	for _, object := range objects {
		ready, synced := conditionOf(&object, "Ready"), conditionOf(&object, "Synced")
		if object.GetDeletionTimestamp() != nil {
			problems = append(problems, fmt.Sprintf("stuck: %s, with %s: %s; %s", nameOf(&object), object.GetFinalizers(), ready.Message, synced.Message))
		} else if ready.Status != "True" || synced.Status != "True" {
			problems = append(problems, fmt.Sprintf("unsettled: %s: %s %s; %s", nameOf(&object), ready.Reason, ready.Message, synced.Message))
		}
	}
	if len(objects) != want {
		problems = append(problems, fmt.Sprintf("there are %d %s, want %d", len(objects), resource.GroupResource(), want))
	}
	return problems
}

// comparePlane finds what is stuck or left over in the plane itself.
func (s *soak) comparePlane() (problems []string) {
	databases, networks, schemas := len(s.claimsOn(onPostgreSQL)), len(s.claimsOn(onAWS)), 0
	for _, c := range s.claims {
		if c.schema {
			schemas++
		}
	}
	wanted := map[schema.GroupVersionResource]int{
		stacks: len(s.claims), compositeStacks: len(s.claims),
		sqlResource("roles"): databases, sqlResource("databases"): databases, sqlResource("grants"): databases, sqlResource("schemas"): schemas,
		iamRoles: networks,
	}
	for _, resource := range namedByAWS {
		wanted[resource] = networks
	}
	for resource, want := range wanted {
		problems = append(problems, s.plane.compareObjects(s, resource, want)...)
	}

	managed := 3*databases + schemas + 4*networks
	wantOthers, others := map[string]int{
		"ProviderConfigUsage": managed, "ConfigMap": len(s.claims),
		"Secret monoplane.dev/state": managed, "Secret monoplane.dev/owner": managed, "Secret connection.crossplane.io/v1alpha1": 3 * databases,
	}, map[string]int{}
	for _, resource := range []schema.GroupVersionResource{
		sqlResource("providerconfigusages"), soakResource("aws.upbound.io", "v1beta1", "providerconfigusages"),
		soakResource("", "v1", "secrets"), soakResource("", "v1", "configmaps"),
	} {
		for _, object := range s.plane.everyOf(s, resource) {
			if about := aboutOf(&object); stackName.MatchString(about) {
				others[strings.TrimSpace(object.GetKind()+" "+fieldOf(&object, "type"))]++
				if !slices.ContainsFunc(s.claims, func(c *stack) bool { return c.name == stackName.FindString(about) }) {
					problems = append(problems, "left over: "+about)
				}
			}
		}
	}
	if maps.DeleteFunc(wantOthers, func(_ string, count int) bool { return count == 0 }); !maps.Equal(others, wantOthers) {
		problems = append(problems, fmt.Sprintf("the plane keeps %v, want %v", others, wantOthers))
	}
	return problems
}

func aboutOf(object *unstructured.Unstructured) string {
	about := nameOf(object) + " " + object.GetAnnotations()["monoplane.dev/about"]
	for _, owner := range object.GetOwnerReferences() {
		about += " of " + owner.Name
	}
	return about
}

// compare returns how the world differs from what is declared. The order matters: once the servers show the latest
// size, no earlier edit is still to reach the objects, or the passwords.
func (s *soak) compare() (sighting, []string) {
	now := sighting{ids: map[piece]string{}, passwords: map[string]string{}}
	return now, slices.Concat(s.compareServers(now), s.comparePlane(), s.logIn(now))
}

// check waits until the world equals the declared state.
func (s *soak) check() {
	s.Helper()
	var now sighting
	var problems []string
	s.await(func() bool {
		if !s.quiet() || !s.due(&s.comparedAt, soakPace) || len(s.plane.compareObjects(s, stacks, len(s.claims))) > 0 {
			return false
		}
		now, problems = s.compare()
		return len(problems) == 0
	})
	noError(s, asError(s.ledger.takeBreaches()))
	s.seen = now
	s.ledger.reprieve()
	clear(s.rotated)
	s.count("checks", 1)
	s.count("logins with a marker row", len(now.passwords))
}
