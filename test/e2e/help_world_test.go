package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/monoplane/monoplane/test/clouds"
	"github.com/monoplane/monoplane/test/postgres"
	"github.com/monoplane/monoplane/test/registry"
)

// An exampleWorld has all that the examples in help and in prose name: a folder of files, a plane with objects, and
// an empty plane in the context production.
type exampleWorld struct {
	// env is the reader's. $TOOLS is a PATH, and $FILES the folder, of which each command gets a copy.
	env []string
	// standIns replaces what is outside this machine, what only root may do, and what is different each time.
	standIns *strings.Replacer
}

const exampleObjects = `{apiVersion: monoplane.dev/v1alpha1, kind: ApprovalPolicy, metadata: {name: held}, spec: {actions: [create], namespaces: [held]}}
---
{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: first, namespace: held}, spec: {forProvider: {}}}
---
{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: second, namespace: held}, spec: {forProvider: {}}}
---
{apiVersion: postgresql.sql.m.crossplane.io/v1alpha1, kind: ClusterProviderConfig, metadata: {name: default},
  spec: {sslMode: disable, credentials: {source: PostgreSQLConnectionSecret, connectionSecretRef: {namespace: default, name: postgresql}}}}`

const exampleFiles = `
PATH=$TOOLS
monoplane backup plane.backup
cp "$MAIN" admin.kubeconfig
kubectl config view --raw --flatten | sed 's/: monoplane/: main/' > ~/main
kubectl --kubeconfig "$PRODUCTION" config view --raw --flatten | sed 's/: monoplane/: production/' > ~/production

mkdir examples dist
cp -r "$REPOSITORY"/examples/{quickstart,operations} examples
cp examples/quickstart/claim.yaml "$REPOSITORY/examples/functions/mode-resources/composition.yaml" .
echo '{}' > request.yaml
for name in shop team-a held; do printf -- '---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n' $name; done > namespaces.yaml
kubectl apply -f namespaces.yaml
echo '{apiVersion: data.example.org/v1alpha1, kind: Database, metadata: {name: orders, namespace: shop}, spec: {engine: postgresql}}' > database.yaml
monoplane init ~/databases --from database.yaml
monoplane init platform
monoplane apply -f ~/databases -f platform --yes

monoplane xpkg init function-x function-template-go -d ~/template
cp -r ~/template/package .
cp ~/amd64.tar runtime.tar
git -C ~/template init --quiet
git -C ~/template add --all
git -C ~/template -c user.name=Reader -c user.email=reader@example.org commit --quiet --message Start
git -C ~/template tag v2
for platform in amd64 arm64; do monoplane xpkg build -f package --embed-runtime-image-tarball ~/$platform.tar -o dist/$platform.xpkg; done
monoplane xpkg init platform configuration-template -d ~/package
monoplane xpkg build -f ~/package -o platform.xpkg
for version in v1.0.0 v1.1.0; do monoplane xpkg push -f platform.xpkg "$REGISTRY/acme/platform:$version"; done`

const exampleState = `{"version": 4, "terraform_version": "1.9.0", "serial": 1, "lineage": "example", "resources": [{"mode": "managed", "type": "aws_vpc", "name": "main",
  "provider": "provider[\"registry.opentofu.org/hashicorp/aws\"]", "instances": [{"schema_version": 1, "attributes": {"id": %q, "region": "eu-west-1", "cidr_block": "10.0.0.0/16"}}]}]}`

func newExampleWorld(t *testing.T) exampleWorld {
	p, production := newCloudPlane(t, []string{"aws"}, "--example", "quickstart", "--poll-interval", "1h"), startPlane(t)
	p.start(t)
	packages, reader := programs{p.testPlane, registry.Start(t)}, newTerminal(t)
	files := filepath.Join(reader.home, "work")
	for _, architecture := range []string{"amd64", "arm64"} {
		noError(t, saveRuntimeImage(t, architecture, filepath.Join(reader.home, architecture+".tar")))
	}
	path := strings.Join([]string{filepath.Dir(binary), filepath.Dir(program(t, "kubectl")), filepath.Dir(program(t, "tofu")), os.Getenv("PATH")}, string(os.PathListSeparator))
	reader.env = append(reader.env, "TOOLS="+path, "REPOSITORY="+repository, "REGISTRY="+packages.registry.Host,
		"MAIN="+p.kubeconfig, "KUBECONFIG="+p.kubeconfig, "PRODUCTION="+production.kubeconfig)
	p.waitCondition(t, quickstartWebsite("hello"), "Ready", "True")
	reader.run(t, exampleFiles)

	server := postgres.Start(t)
	server.SQL(t, "CREATE DATABASE shop")
	server.SQL(t, "CREATE DATABASE billing")
	p.apply(t, "", postgresqlSecret("postgresql", server, server.Admin)+"\n---\n"+exampleObjects)
	for kind, name := range map[string]string{"Provider": "provider-acme", "Function": "acme-naming"} {
		stream := fmt.Sprintf("{apiVersion: meta.pkg.crossplane.io/v1, kind: %s, metadata: {name: %s}}", kind, name)
		packages.install(t, kind, name, packages.registry.PushWithRuntime(t, "acme/"+name+":v1.0.0", stream, scriptImage(t, "echo Started; (kill -STOP $BASHPID); exit", false)))
		packages.awaitLog(t, name, "Started")
	}
	empty := packages.registry.Push(t, "acme/empty:v1.0.0", "{apiVersion: meta.pkg.crossplane.io/v1, kind: Configuration, metadata: {name: empty}}")
	p.apply(t, "", "{apiVersion: pkg.crossplane.io/v1, kind: Configuration, metadata: {name: platform}, spec: {package: '"+empty+"'}}")
	vpc := exampleVPC(t, p)
	writeTree(t, files, map[string]string{"terraform.tfstate": fmt.Sprintf(exampleState, vpc)})
	eventually(t, func() error {
		held, _ := p.monoplane("approvals")
		return holdsAll(held, []string{"first", "second"})
	})
	key, err := age.GenerateX25519Identity()
	noError(t, err)

	return exampleWorld{
		env: []string{"TOOLS=" + path, "FILES=" + files, "KUBECONFIG=" + filepath.Join(reader.home, "main") + string(os.PathListSeparator) + filepath.Join(reader.home, "production")},
		standIns: strings.NewReplacer(
			"registry.example.com", packages.registry.Host, "https://git.example.com/acme/template.git", "file://"+filepath.Join(reader.home, "template"),
			"0.0.0.0", "127.0.0.1", "--port 7444", "--port 0", "/var/lib/", "~/", "/srv/", "~/",
			"age1...", key.Recipient().String(), "vpc-0a1b2c3d", vpc, "delete-database-3f9a1c2e", "$(monoplane approvals -o name | tail -n 1)",
			"monoplane kubeconfig ", "monoplane kubeconfig --data-dir "+p.dataDir+" ",
		),
	}
}

// exampleVPC gives a plane an emulated account, and returns the id of a VPC in it.
func exampleVPC(t *testing.T, p cloudPlane) string {
	aws := clouds.StartAWS(t, p.proxy, program(t, "moto_server"))
	p.installProvider(t, "aws")
	p.waitCondition(t, objectRef("pkg.monoplane.dev/v1alpha1", "TerraformProvider", "", "aws"), "Healthy", "True")
	p.apply(t, "default", credentialsSecret("aws", clouds.AWSCredentials)+awsConfig(aws, "default", ""))
	answer, err := aws.CallIn(t.Context(), "eu-west-1", "ec2 CreateVpc CidrBlock=10.0.0.0/16")
	noError(t, err)
	return regexp.MustCompile(`vpc-[0-9a-f]{8,}`).FindString(answer)
}

// keepRunning has what a command prints that runs until Ctrl-C, by a part of it.
var keepRunning = map[string]string{"monoplane ui": "Dashboard: http://127.0.0.1:", " --follow": "Started", " --watch": "Database/orders"}

// runAll runs lines in order, as one reader with a copy of the files.
func (w exampleWorld) runAll(t *testing.T, before string, lines []string) {
	reader := newTerminal(t)
	reader.env = append(reader.env, w.env...)
	reader.run(t, "PATH=$TOOLS\ncp -r \"$FILES\"/. .\n"+before)
	for _, line := range lines {
		if linesNotRun[line] == "" {
			w.run(t, reader, w.standIns.Replace(line))
		}
	}
}

func (w exampleWorld) run(t *testing.T, reader *terminal, line string) {
	if startsAPlane.MatchString(line) && !strings.Contains(line, "--help") {
		// It ends with its subtest.
		t.Run("plane", func(t *testing.T) { reader.serve(t, line+" --port 0", "Monoplane is ready") })
		return
	}
	for part, printed := range keepRunning {
		if strings.Contains(line, part) {
			reader.serve(t, line, printed)
			return
		}
	}
	// Only a cluster has these, and other tests share it.
	if strings.Contains(line, " apiservice ") {
		line = "KUBECONFIG=" + clusterPlane(t).kubeconfig + " " + strings.Replace(line, " delete ", " delete --dry-run=server ", 1)
	}
	// The reader answers yes.
	printed, err := reader.try(t, "exec <<< yes\n"+line)
	if err != nil && (!strings.Contains(line, "--detailed-exitcode") || err.Error() != "exit status 2") {
		t.Errorf("%s: %v\n%s", line, err, printed)
	}
}
