package runner

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/kube"
)

var provider = Revision{
	Ref: kube.Ref{Kind: pkg.ProviderRevisionGroupVersionKind, Name: "notes-0123456789ab"}, UID: "uid", Package: "notes", Namespace: "system",
	Image: "example.org/notes:v1", PullSecrets: []string{"login"}, ServerSecret: "notes-tls-server", ClientSecret: "notes-tls-client",
}

func config(t *testing.T, spec string) *v1beta1.DeploymentRuntimeConfig {
	t.Helper()
	parsed := &v1beta1.DeploymentRuntimeConfig{}
	if err := yaml.UnmarshalStrict([]byte(spec), &parsed.Spec); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func summary(w Workload) (facts []string) {
	for _, variable := range w.Container().Env {
		facts = append(facts, variable.Name)
	}
	for _, port := range w.Container().Ports {
		facts = append(facts, fmt.Sprint(port.Name, ":", port.ContainerPort))
	}
	for _, mount := range w.Container().VolumeMounts {
		facts = append(facts, mount.Name+":"+mount.MountPath)
	}
	return append(facts, "service:"+w.Service.Name+":"+w.Service.Spec.ClusterIP, "strategy:"+string(w.Deployment.Spec.Strategy.Type))
}

func TestProgramsGetWhatTheyExpect(t *testing.T) {
	function := provider
	function.Ref.Kind = pkg.FunctionRevisionGroupVersionKind
	for revision, want := range map[*Revision][]string{
		&provider: {
			"TLS_CLIENT_CERTS_DIR", "TLS_SERVER_CERTS_DIR", "POD_NAMESPACE", "PROVIDER_NAME", "REVISION_NAME", "REVISION_UID", "ESS_TLS_CERTS_DIR", "WEBHOOK_TLS_CERT_DIR",
			"metrics:8080", "webhook:9443", "tls-client-certs:/tls/client", "tls-server-certs:/tls/server", "service:notes:", "strategy:Recreate",
		},
		&function: {
			"TLS_SERVER_CERTS_DIR", "FUNCTION_NAME", "REVISION_NAME", "REVISION_UID",
			"metrics:8080", "grpc:9443", "tls-server-certs:/tls/server", "service:notes:None", "strategy:",
		},
	} {
		if diff := cmp.Diff(want, summary(Describe(*revision, nil))); diff != "" {
			t.Errorf("%s: %s", revision.Ref, diff)
		}
	}
}

func TestARuntimeConfigIsTheStartingPoint(t *testing.T) {
	const spec = `
serviceTemplate: {metadata: {name: other, labels: {a: b}}}
deploymentTemplate:
  metadata: {name: mine}
  spec:
    replicas: 2
    selector: {matchLabels: {not: used}}
    template:
      spec:
        imagePullSecrets: [{name: first}, {name: login}]
        containers: [{name: sidecar}, {name: package-runtime, image: fork, ports: [{name: webhook, containerPort: 1}], securityContext: {}}]`
	given := config(t, spec)
	w := Describe(provider, given)
	pod := w.Deployment.Spec.Template.Spec
	got := fmt.Sprint(w.Deployment.Name, w.Deployment.Spec.Selector.MatchLabels, pod.ImagePullSecrets, w.Container().Image, w.Container().SecurityContext.RunAsUser,
		pod.Containers[1].Name, w.Service.Labels, w.Ignored)
	const want = "minemap[pkg.crossplane.io/provider:notes pkg.crossplane.io/revision:notes-0123456789ab] [{first} {login}]fork<nil>sidecarmap[a:b] [serviceTemplate.metadata.name]"
	if facts := summary(w); got != want || !slices.Contains(facts, "webhook:1") || slices.Contains(facts, "webhook:9443") || !slices.Contains(facts, "strategy:") {
		t.Errorf("got %s and %q", got, facts)
	}
	if diff := cmp.Diff(config(t, spec), given); diff != "" {
		t.Errorf("the config was changed: %s", diff)
	}
}

func TestTheAccountIsMadeUnlessThePodNamesAnother(t *testing.T) {
	for _, test := range []struct {
		spec, name string
		made       bool
	}{
		{"{}", "notes-0123456789ab", true},
		{"serviceAccountTemplate: {metadata: {name: shared}}", "shared", true},
		{"deploymentTemplate: {spec: {template: {spec: {serviceAccountName: theirs}}}}", "theirs", false},
	} {
		w := Describe(provider, config(t, test.spec))
		if name := w.Deployment.Spec.Template.Spec.ServiceAccountName; name != test.name || (w.Account != nil) != test.made || test.made && w.Account.Name != name {
			t.Errorf("%s: runs as %s, and makes %v", test.spec, name, w.Account)
		}
	}
}
