package dormant

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/client/informers/externalversions"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
)

const kites = "/apis/example.org/v1/kites"

func says(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

// newGate returns one for kites, which the database finds empty at revision 7, or fails to count.
func newGate(t *testing.T, next http.Handler, failure error) *Gate {
	t.Helper()
	crds := externalversions.NewSharedInformerFactory(nil, 0).Apiextensions().V1().CustomResourceDefinitions()
	err := crds.Informer().GetStore().Add(&extv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "kites.example.org"},
		Spec: extv1.CustomResourceDefinitionSpec{Group: "example.org", Scope: extv1.ClusterScoped, Versions: []extv1.CustomResourceDefinitionVersion{
			{Name: "v1", Served: true}, {Name: "v0", Served: true, Deprecated: true}, {Name: "v2"},
		}},
		Status: extv1.CustomResourceDefinitionStatus{
			AcceptedNames: extv1.CustomResourceDefinitionNames{Kind: "Kite", ListKind: "KiteList"},
			Conditions:    []extv1.CustomResourceDefinitionCondition{{Type: extv1.Established, Status: extv1.ConditionTrue}},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	// The informer never runs, so nothing is registered with it.
	return &Gate{crds: crds.Lister(), options: Options{Next: next, Unknown: says("unknown"),
		Empty: func(context.Context, schema.GroupResource) (bool, int64, error) { return true, 7, failure },
	}}
}

func ask(t *testing.T, gate *Gate, method, target string) string {
	r, w := httptest.NewRequestWithContext(t.Context(), method, target, nil), httptest.NewRecorder()
	info, err := (&request.RequestInfoFactory{APIPrefixes: sets.NewString("apis")}).NewRequestInfo(r)
	if err != nil {
		t.Error(err)
	}
	gate.ServeHTTP(w, r.WithContext(request.WithRequestInfo(r.Context(), info)))
	return w.Body.String()
}

func TestWhatWakesAKind(t *testing.T) {
	for line, wakes := range map[string]bool{
		"GET " + kites: false, "GET " + kites + "?resourceVersion=7": false, "GET " + kites + "?labelSelector=a": false,
		"POST " + kites: true, "PATCH " + kites + "/a": true, "PUT " + kites + "/a/status": true, "DELETE " + kites: true, "GET " + kites + "/a": true,
		"GET " + kites + "?resourceVersion=6": true, "GET " + kites + "?resourceVersion=8": true, "GET " + kites + "?watch=1&resourceVersion=6": true,
		"GET " + kites + "?continue=x": true, "GET " + kites + "?labelSelector=%3D": true, "GET " + kites + "?resourceVersionMatch=Exact": true,
		"GET /apis/example.org/v0/kites": true, "GET /apis/example.org/v2/kites": true, "GET /apis/example.org/v1/namespaces/a/kites": true,
	} {
		gate := newGate(t, says("real"), nil)
		method, target, _ := strings.Cut(line, " ")
		if got, later := ask(t, gate, method, target), ask(t, gate, http.MethodGet, kites); (got == "real") != wakes || (later == "real") != wakes {
			t.Errorf("%s: got %q, and then %q", line, got, later)
		}
	}
}

func TestDoubtIsNotAbsence(t *testing.T) {
	if got := ask(t, newGate(t, says("real"), errors.New("no database")), http.MethodGet, kites); got != "real" {
		t.Errorf("with no word from the database, a list got %q", got)
	}
	if got := ask(t, newGate(t, says("real"), nil), http.MethodPost, "/apis/example.org/v1/strings"); got != "unknown" {
		t.Errorf("a write to a kind that the gate does not know got %q", got)
	}
}

func TestAWriteWaitsForWatchesToMove(t *testing.T) {
	for name, test := range map[string]struct {
		// The real handler is busy for a time, and then takes a time to start watching.
		busy, slow, waited time.Duration
		seen               string
	}{
		"in time":         {busy: time.Second, slow: time.Second, waited: 2 * time.Second, seen: "events"},
		"busy too long":   {busy: time.Hour, waited: movePatience},
		"begins too late": {slow: time.Hour, waited: movePatience},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			gate := newGate(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.Method == http.MethodPost:
				case time.Since(began) < test.busy:
					http.Error(w, "busy", http.StatusTooManyRequests)
				default:
					time.Sleep(test.slow)
					says("events")(w, r)
				}
			}), nil)
			seen := make(chan string)
			go func() { seen <- ask(t, gate, http.MethodGet, kites+"?watch=1") }()
			synctest.Wait()
			ask(t, gate, http.MethodPost, kites)
			if waited, got := time.Since(began), <-seen; waited != test.waited || got != test.seen {
				t.Errorf("%s: the write waited %s, and the watch saw %q", name, waited, got)
			}
		})
	}
}

func TestAnotherSpellingDoesNotEmptyAKind(t *testing.T) {
	gate := newGate(t, says("real"), nil)
	gate.options.Empty = func(_ context.Context, resource schema.GroupResource) (bool, int64, error) {
		return resource != schema.GroupResource{Group: "example.org", Resource: "kites"}, 7, nil
	}
	if got, later := ask(t, gate, http.MethodGet, "/apis/org/v1/kites.example"), ask(t, gate, http.MethodGet, kites); got != "unknown" || later != "real" {
		t.Errorf("got %q, and then for the kind that has objects %q", got, later)
	}
}
