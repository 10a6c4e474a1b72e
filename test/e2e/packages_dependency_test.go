package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func needs(pairs ...string) string {
	var entries []string
	for _, pair := range pairs {
		name, constraint, _ := strings.Cut(pair, " ")
		entries = append(entries, fmt.Sprintf("{apiVersion: pkg.crossplane.io/v1, kind: Configuration, package: 'HOST/ID/%s', version: '%s'}", name, constraint))
	}
	return "dependsOn: [" + strings.Join(entries, ", ") + "]"
}

func (s shop) publishBase(t *testing.T) {
	for _, tag := range []string{"v1.0.0", "v1.10.0", "v2.0.0", "v3.0.0", "v4"} {
		s.publish(t, "Configuration", "base:"+tag, "")
	}
}

func TestPackageDependenciesAreSolvedOrExplained(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	s.publishBase(t)
	s.publish(t, "Configuration", "middle:v1.0.0", needs("base <v2.0.0"))
	top := s.install(t, "Configuration", "top", s.publish(t, "Configuration", "top:v1.0.0", needs("base >=v1.0.0", "middle *")))
	s.waitField(t, s.settled(t, top), "2", "status", "installedDependencies")
	base := s.waitField(t, s.ref("pkg.crossplane.io/v1", "Configuration", "ID-base"), s.fill("HOST/ID/base:v1.10.0"), "spec", "package")
	wantText(t, s.kubectl(t, "get", "lock", "lock", "-o", "yaml"), s.fill("source: HOST/ID/middle"), "constraints: <v2.0.0", "version: v1.10.0")

	eager := s.publish(t, "Configuration", "eager:v1.0.0", needs("base >=v2.0.0"), packagedXRD("App"))
	s.waitCondition(t, s.install(t, "Configuration", "eager", eager), "Healthy", "False",
		"base:v1.10.0 is installed", "eager:v1.0.0 needs >=v2.0.0", "middle:v1.0.0 needs <v2.0.0")
	s.wantAbsent(t, s.xrd("apps"))
	s.settled(t, s.install(t, "Configuration", "eager", eager, "skipDependencyResolution: true"))

	s.publish(t, "Configuration", "egg:v1.0.0", needs("hen *"))
	hen := s.install(t, "Configuration", "hen", s.publish(t, "Configuration", "hen:v1.0.0", needs("egg *")))
	s.waitCondition(t, hen, "Healthy", "False", s.fill("hen:v1.0.0 → HOST/ID/egg:v1.0.0 → HOST/ID/hen:v1.0.0"))
	lost := s.install(t, "Configuration", "lost", s.publish(t, "Configuration", "lost:v1.0.0", needs("nowhere *")))
	s.waitCondition(t, lost, "Healthy", "False", "cannot list the versions", "nowhere")

	s.delete(t, base)
	s.waitFor(t, base, func(again *unstructured.Unstructured) error {
		if again.GetUID() == base.GetUID() {
			return errors.New("it has not been installed again")
		}
		return nil
	})
	s.settled(t, top)
	s.delete(t, hen)
	s.delete(t, lost)
}

func TestPackagesUpgradeTheirDependenciesIfAllowedAndRestartQuietly(t *testing.T) {
	t.Parallel()
	s := newShop(t, startPlane(t, "--enable-dependency-version-upgrades"))
	s.publishBase(t)
	base := s.install(t, "Configuration", "mine", "HOST/ID/base:v1.0.0")
	s.settled(t, base)
	top := s.install(t, "Configuration", "top", s.publish(t, "Configuration", "top:v1.0.0", needs("base >=v2.0.0"), packagedXRD("App"), packagedComposition("App", "one")))
	s.settled(t, top)
	s.waitField(t, base, s.fill("HOST/ID/base:v2.0.0"), "spec", "package")
	s.settled(t, base)
	s.waitCondition(t, objectRef("pkg.crossplane.io/v1beta1", "Lock", "", "lock"), "Resolved", "True")

	s.settledWrites(t)
	asked := s.registry.Requests()
	s.restart(t)
	for what, count := range s.settledWrites(t) {
		if regexp.MustCompile("configuration|locks|definitions|composition|activationpolicies|events").MatchString(what) {
			t.Errorf("a restart made %d of %s", count, what)
		}
	}
	if more := s.registry.Requests() - asked; more > 0 {
		t.Errorf("a restart made %d requests of the registry", more)
	}
	s.registry.Stop()
	composition := s.ref("apiextensions.crossplane.io/v1", "Composition", "ID-app")
	s.delete(t, composition)
	s.waitFor(t, composition, nil)
}

func TestPackageWithASilentRegistryHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	asked, released := make(chan struct{}, 1), make(chan struct{})
	silent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		select {
		case asked <- struct{}{}:
		default:
		}
		<-released
		w.WriteHeader(http.StatusNotFound)
	}))
	defer silent.Close()
	defer close(released)
	stuck := s.install(t, "Configuration", "stuck", s.publish(t, "Configuration", "stuck:v1.0.0",
		"dependsOn: [{configuration: '"+silent.Listener.Addr().String()+"/ID/silent', version: '*'}]"))
	select {
	case <-asked:
	case <-time.After(patience):
		t.Fatal("the registry was never asked")
	}
	s.publish(t, "Configuration", "base:v1.0.0", "")
	s.settled(t, s.install(t, "Configuration", "top", s.publish(t, "Configuration", "top:v1.0.0", needs("base *"))))
	s.waitCondition(t, stuck, "Healthy", "False", s.id+"/silent")
	s.delete(t, stuck)
}
