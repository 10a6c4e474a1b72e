package e2e

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/catalog/trust"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/pki"
	"github.com/monoplane/monoplane/internal/runner"
	"github.com/monoplane/monoplane/internal/runner/deployment"
)

func (p programs) testClusterObjects(t *testing.T, revision *unstructured.Unstructured) {
	name := revision.GetName()
	selector := fmt.Sprintf("map[pkg.crossplane.io/provider:provider-notes pkg.crossplane.io/revision:%s]", name)
	running := objectRef("apps/v1", "Deployment", "monoplane-system", name)
	p.waitField(t, running, selector, "spec", "selector", "matchLabels")
	p.waitField(t, running, name, "spec", "template", "spec", "serviceAccountName")
	p.waitField(t, objectRef("v1", "Service", "monoplane-system", "provider-notes"), selector, "spec", "selector")
	p.waitFor(t, objectRef("v1", "Secret", "monoplane-system", "provider-notes-tls-client"), nil)

	p.patch(t, running, "{spec: {revisionHistoryLimit: 3, replicas: 0}}")
	restored := p.waitField(t, running, "1", "spec", "replicas")
	// The Pod may be being replaced, and no Note can be converted until it is back.
	p.waitField(t, running, fmt.Sprint(restored.GetGeneration()), "status", "observedGeneration")
	p.waitField(t, running, "1", "status", "readyReplicas")
	p.waitCondition(t, revision, "RuntimeHealthy", "True", "Deployment monoplane-system/"+name)
}

// crossplanesDeployment has the package's own name in its selector, as older releases wrote it. It is paused, so it has no pods.
const crossplanesDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: acme-provider-x-0123456789ab}
spec:
  paused: true
  selector:
    matchLabels: &labels {pkg.crossplane.io/provider: provider-x, pkg.crossplane.io/revision: acme-provider-x-0123456789ab}
  template:
    metadata: {labels: *labels}
    spec: {containers: [{name: package-runtime, image: "localhost:1/provider-x:v1"}]}
`

func TestCrossplanesDeploymentIsAdoptedWithNoRollout(t *testing.T) {
	t.Parallel()
	p := clusterPlane(t)
	ns := p.namespace(t)
	theirs := p.apply(t, ns, crossplanesDeployment)[0]
	client, err := kube.New(p.cluster.Config)
	noError(t, err)
	defer client.Close()
	deployments := &deployment.Runner{Namespace: ns, Config: p.cluster.Config}
	revision := runner.Revision{
		Ref: kube.Ref{Kind: pkg.ProviderRevisionGroupVersionKind, Name: theirs.GetName()}, Package: "acme-provider-x", Namespace: ns, Disowning: true,
		Image: "localhost:1/provider-x:v1", ServerSecret: "server", ClientSecret: "client", Certificate: "first", PullSecrets: []string{"login"},
	}
	run := func() *unstructured.Unstructured {
		for range 2 {
			eventually(t, func() error {
				_, err := deployments.Run(t.Context(), client, runner.Describe(revision, nil))
				return err
			})
		}
		return p.get(t, theirs)
	}

	if adopted := run(); fieldOf(adopted, "spec") != fieldOf(theirs, "spec") {
		t.Errorf("the spec was changed:\n%s", asYAML(adopted))
	}
	p.waitField(t, objectRef("v1", "Service", ns, "acme-provider-x"), "provider-x", "spec", "selector", runner.LabelProvider)

	revision.Certificate = "renewed"
	changed := run()
	wantText(t, fieldOf(changed, "spec"), "certificate:renewed", "pkg.crossplane.io/provider:provider-x", "type:Recreate", "imagePullSecrets:[map[name:login]]")
	if again := run(); again.GetGeneration() != changed.GetGeneration() {
		t.Errorf("it was written again:\n%s", asYAML(again))
	}
}

// The Pod stands for one whose Deployment was deleted in the background.
func TestAProvidersPodIsAwaitedAfterItsDeploymentHasGone(t *testing.T) {
	t.Parallel()
	p := clusterPlane(t)
	ns := p.namespace(t)
	var pod *unstructured.Unstructured
	eventually(t, func() error {
		made, err := p.tryApply(t, ns, `{apiVersion: v1, kind: Pod, metadata: {name: left, labels: {pkg.crossplane.io/provider: old, pkg.crossplane.io/revision: old-0123456789ab}},
  spec: {containers: [{name: package-runtime, image: "absent.invalid/acme/provider-x:v1"}]}}`)
		if err == nil {
			pod = made[0]
		}
		return err
	})
	client, err := kube.New(p.cluster.Config)
	noError(t, err)
	defer client.Close()
	deployments := &deployment.Runner{Namespace: ns, Config: p.cluster.Config}
	var woken atomic.Bool
	deployments.OnChange(func(kube.Ref) { woken.Store(true) })
	revision := func(name string) kube.Ref {
		return kube.Ref{Kind: pkg.ProviderRevisionGroupVersionKind, Name: name + "-0123456789ab"}
	}
	starts := func(name, image string) bool {
		eventually(t, func() error {
			_, err := deployments.Run(t.Context(), client, runner.Describe(runner.Revision{
				Ref: revision(name), Package: name, Namespace: ns, Disowning: true, Image: "absent.invalid/" + image, ServerSecret: "server", ClientSecret: "client",
			}, nil))
			return err
		})
		_, err := p.tryGet(t, objectRef("apps/v1", "Deployment", ns, revision(name).Name))
		return err == nil
	}
	stopped := func() bool {
		done, err := deployments.Stop(t.Context(), client, revision("old"))
		noError(t, err)
		return done
	}

	if got := fmt.Sprint(stopped(), starts("old", "renamed:v2"), starts("new", "fork/provider-x:v2"), starts("other", "acme/provider-y:v1")); got != "false false false true" {
		t.Errorf("beside the Pod: it counts as stopped, and itself, a fork and another provider start: %s", got)
	}
	eventually(t, func() error {
		if !woken.Load() {
			return errors.New("nothing was woken to look again")
		}
		return nil
	})
	p.removeAll(t, pod)
	if !stopped() || !starts("new", "fork/provider-x:v2") {
		t.Error("the Pod is still awaited")
	}
	p.delete(t, objectRef("v1", "Namespace", "", ns))
}

func TestCrossplanesCertificatesStayInUse(t *testing.T) {
	t.Parallel()
	p, now := sharedPlane(t), time.Now()
	ns := p.namespace(t)
	authority, root, err := pki.Keep("Crossplane", pki.Pair{}, now)
	noError(t, err)
	served, err := authority.Server("naming", now, "naming."+ns, "naming."+ns+".svc")
	noError(t, err)
	installed := p.apply(t, "", functionManifest(ns, `monoplane.dev/insecure: "true", monoplane.dev/endpoint: "localhost:1"`, ""))[0]
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: %s, ownerReferences: [%s]}, stringData: {tls.crt: %q, tls.key: %q, ca.crt: %q}}"
	p.apply(t, ns, fmt.Sprintf(secret, "crossplane-root-ca", "", root.Certificate, root.Key, ""))
	owner := fmt.Sprintf("{apiVersion: pkg.crossplane.io/v1, kind: Function, name: %s, uid: %s}", ns, installed.GetUID())
	theirs := p.apply(t, ns, fmt.Sprintf(secret, "naming-tls-server", owner, served.Certificate, served.Key, root.Certificate))[0]

	config, err := clientcmd.BuildConfigFromFlags("", p.kubeconfig)
	noError(t, err)
	client, err := kube.New(config)
	noError(t, err)
	defer client.Close()
	store := &trust.Store{Namespace: ns}
	_, err = store.IssueTo(t.Context(), client, trust.Program{Package: "naming"}, now)
	noError(t, err)
	target, err := store.Target(t.Context(), client, "naming", "")
	noError(t, err)
	if p.get(t, theirs).GetResourceVersion() != theirs.GetResourceVersion() || !authority.Current(pki.Pair{Certificate: []byte(target.Certificate), Key: []byte(target.Key)}, now) {
		t.Error("a function that Crossplane started would not be reached")
	}

	namesake := objectRef("pkg.crossplane.io/v1", "ProviderRevision", "", "naming-0123456789ab")
	_, err = store.IssueTo(t.Context(), client, trust.Program{Package: "naming", Owner: namesake}, now)
	wantError(t, err, "belongs to a Function of the same name")
}
