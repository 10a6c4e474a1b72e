package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
)

const (
	acceptObjects      = "application/json"
	acceptTable        = "application/json;as=Table;v=v1;g=meta.k8s.io,application/json"
	acceptMetadata     = "application/vnd.kubernetes.protobuf;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
	acceptMetadataList = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
)

// A rawKind is a kind that a test reads over plain HTTP, with no client library to hide what is sent.
type rawKind struct {
	*testPlane
	crd        *unstructured.Unstructured
	name, path string
}

func newRawKind(t *testing.T, p *testPlane, name string) rawKind {
	t.Helper()
	crd := p.waitCondition(t, p.apply(t, "", plainCRD(name))[0], "Established", "True")
	object := parseObjects(t, plainObject(name, "any"))[0]
	eventually(t, func() error {
		_, err := p.tryKubectl(t, "", "get", crd.GetName())
		return err
	})
	return rawKind{p, crd, name, "/apis/" + object.GetAPIVersion() + "/" + fieldOf(crd, "spec", "names", "plural")}
}

func (k rawKind) open(t *testing.T, suffix, accept string) *json.Decoder {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	client, err := rest.HTTPClientFor(k.config)
	noError(t, err)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, k.config.Host+k.path+suffix, nil)
	noError(t, err)
	request.Header.Set("Accept", accept)
	response, err := client.Do(request)
	noError(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return json.NewDecoder(response.Body)
}

// read returns the first thing in an answer, once the kind's cache does not say that it is still being filled.
func (k rawKind) read(t *testing.T, suffix, accept string) (answer map[string]any) {
	t.Helper()
	eventually(t, func() error {
		answer = nil
		noError(t, k.open(t, suffix, accept).Decode(&answer))
		if answer["reason"] == string(metav1.StatusReasonTooManyRequests) {
			return fmt.Errorf("%v", answer)
		}
		return nil
	})
	return answer
}

func (k rawKind) revision(t *testing.T) string {
	t.Helper()
	return fieldOf(&unstructured.Unstructured{Object: k.read(t, "", acceptObjects)}, "metadata", "resourceVersion")
}

// cachedKinds returns the resources for which the API server has built a storage.
func (c *testClient) cachedKinds(t *testing.T) map[string]bool {
	t.Helper()
	cached := map[string]bool{}
	for _, metric := range c.metrics(t)["apiserver_watch_cache_initializations_total"].GetMetric() {
		labels := map[string]string{}
		for _, label := range metric.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		cached[labels["resource"]+"."+labels["group"]] = true
	}
	return cached
}

// nextEvent returns a watch's next event as "TYPE name", or for an error, with its reason. It passes over bookmarks.
func nextEvent(watch *json.Decoder) string {
	for {
		var event struct {
			Type   string
			Object struct {
				Metadata struct{ Name string }
				Reason   string
			}
		}
		if err := watch.Decode(&event); err != nil {
			return err.Error()
		} else if event.Type != "BOOKMARK" {
			return event.Type + " " + event.Object.Metadata.Name + event.Object.Reason
		}
	}
}

func TestUpAnswersForADormantKindAsForAnAwakeOne(t *testing.T) {
	t.Parallel()
	k := newRawKind(t, sharedPlane(t), "Dormouse")
	const streamedList = "?watch=1&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true"
	answers := func() (all []map[string]any) {
		for _, question := range [][2]string{
			{"", acceptObjects}, {"?limit=5&labelSelector=a%3Db&resourceVersion=0", "*/*"}, {"?fieldSelector=metadata.name%3Da", acceptObjects},
			{"", acceptTable}, {"", acceptMetadataList}, {streamedList, acceptObjects}, {streamedList, strings.Split(acceptMetadata, ",")[1]},
		} {
			answer := k.read(t, question[0], question[1])
			for _, path := range [][]string{{"metadata", "resourceVersion"}, {"metadata", "continue"}, {"object", "metadata", "resourceVersion"}} {
				unstructured.RemoveNestedField(answer, path...)
			}
			all = append(all, answer)
		}
		return all
	}
	dormant := answers()
	if k.cachedKinds(t)[k.crd.GetName()] {
		t.Fatal("reading an empty kind built its storage")
	}
	wantText(t, fmt.Sprint(k.read(t, "?fieldSelector=spec.colour%3Dred", acceptObjects)), "field label not supported")
	awake := answers()
	if !k.cachedKinds(t)[k.crd.GetName()] {
		t.Fatal("the kind did not wake")
	}
	if diff := cmp.Diff(awake, dormant); diff != "" {
		t.Errorf("(-awake +dormant):\n%s", diff)
	}
}

func TestUpLosesNoEventWhenAKindWakes(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	for i := range 3 {
		k := newRawKind(t, p, fmt.Sprint("Sleeper", i))
		listed := k.revision(t)
		var watches []*json.Decoder
		for _, query := range []string{"", "&resourceVersion=" + listed, "&fieldSelector=metadata.name%3Dfirst",
			"&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true"} {
			watches = append(watches, k.open(t, "?watch=1"+query, acceptObjects), k.open(t, "?watch=1"+query, acceptMetadata))
		}
		if k.cachedKinds(t)[k.crd.GetName()] {
			t.Fatal("watching an empty kind built its storage")
		}
		// Several writers race to be the one that wakes the kind.
		var writers sync.WaitGroup
		for range 4 {
			writers.Go(func() {
				if _, err := p.tryApply(t, "", plainObject(k.name, "first")); err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		p.kubectl(t, "delete", k.crd.GetName(), "first")
		for j, watch := range watches {
			if got := nextEvent(watch) + ", " + nextEvent(watch); got != "ADDED first, DELETED first" {
				t.Errorf("watch %d saw %s", j, got)
			}
		}
		if late := nextEvent(k.open(t, "?watch=1&resourceVersion="+listed, acceptObjects)); late != "ADDED first" && late != "ERROR Expired" {
			t.Errorf("a watch from a list made before the kind woke saw %s", late)
		}
	}
}

func TestUpEndsTheWatchesOfADormantKind(t *testing.T) {
	t.Parallel()
	k := newRawKind(t, sharedPlane(t), "Hibernator")
	brief, open := k.open(t, "?watch=1&timeoutSeconds=1", acceptObjects), k.open(t, "?watch=1", acceptObjects)
	if got := nextEvent(brief); got != io.EOF.Error() {
		t.Errorf("at its timeout, a watch saw %s", got)
	}
	k.delete(t, k.crd)
	if got := nextEvent(open); got != io.EOF.Error() {
		t.Errorf("when its kind was deleted, a watch saw %s", got)
	}
}

func TestUpWakesOnlyTheKindsThatAreUsed(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	// Every kind is there the moment that the plane is ready.
	served, builtIn := p.kubectl(t, "api-resources", "-o", "name"), p.list(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "")
	for _, crd := range builtIn {
		wantText(t, served, crd.GetName()+"\n")
	}
	namespace := objectRef("v1", "Namespace", "", p.namespace(t))
	p.delete(t, namespace)
	p.kubectl(t, "get", "managed", "--all-namespaces")

	kept, emptied := newRawKind(t, p, "Kept"), newRawKind(t, p, "Emptied")
	p.apply(t, "", plainObject(kept.name, "one"))
	gone := p.apply(t, "", plainObject(emptied.name, "one"))[0]
	p.delete(t, gone)
	p.waitGone(t, namespace)
	cached := p.cachedKinds(t)
	for _, crd := range builtIn {
		if name := crd.GetName(); cached[name] && strings.Contains(fieldOf(crd, "spec", "names", "categories"), "managed") {
			t.Errorf("%s is awake", name)
		}
	}

	p.restart(t)
	wantText(t, p.kubectl(t, "get", kept.crd.GetName(), "-o", "name"), "/one")
	emptied.revision(t)
	if p.cachedKinds(t)[emptied.crd.GetName()] {
		t.Error("a kind that was emptied is awake after a restart")
	}
	eventually(t, func() error {
		return holdsAll(nextEvent(emptied.open(t, "?watch=1&resourceVersion="+gone.GetResourceVersion(), acceptObjects)), []string{"ERROR Expired"})
	})
}
