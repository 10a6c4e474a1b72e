package terraform_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/monoplane/monoplane/test/plugins"
)

type record = map[string]any

// A call is a request of the toy provider.
type call struct {
	Verb, Kind, Private, Token string
	Record                     record
	PID                        int
	Env                        []string
}

type answer struct {
	Record record
	Error  string
	Crash  bool
}

// A world is the toy provider's external system. It numbers things, and knows users and accounts by name.
// Like a real one, it reformats JSON, reorders sets, forgets what is empty, and never gives a password back.
type world struct {
	url string

	mu      sync.Mutex
	records map[string]record
	calls   map[string][]call
	// instead, if it returns an answer, replaces the usual one, which it may ask for.
	instead func(c call, usual func() answer) *answer
}

// toyRig runs the toy provider, with shared configs of both scopes that lead to a world of its own.
func toyRig(t *testing.T) (*rig, *world) {
	w := &world{records: map[string]record{}, calls: map[string][]call{}}
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	w.url = server.URL
	r := newRig(t)
	r.runToy("1.0.0")
	r.apply("ProviderConfig /default", "spec: {endpoint: '%s'}", w.url)
	r.apply("ClusterProviderConfig default", "spec: {endpoint: '%s'}", w.url)
	return r, w
}

func (r *rig) runToy(version string) {
	r.stop()
	r.run(open(r, plugins.Toy(r, version), nil), "toy_thing", "toy_user", "toy_account")
}

func (w *world) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	var c call
	if err := json.NewDecoder(request.Body).Decode(&c); err != nil {
		return // The plugin was stopped.
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls[c.Verb] = append(w.calls[c.Verb], c)
	var a *answer
	if w.instead != nil {
		a = w.instead(c, func() answer { return w.usual(c) })
	}
	if a == nil {
		a = new(w.usual(c))
	}
	_ = json.NewEncoder(response).Encode(a) // The provider reports an answer that is cut short.
}

func (w *world) usual(c call) answer {
	id, _ := c.Record["id"].(string)
	switch c.Verb {
	case "delete":
		delete(w.records, id)
		return answer{}
	case "create", "update":
		if delete(w.records, id); c.Kind != "thing" {
			id = c.Record["name"].(string)
		} else if id == "" {
			id = fmt.Sprint("t-", len(w.calls["create"]))
		}
		if w.records[id] != nil {
			return answer{Error: id + " already exists"}
		}
		w.records[id] = normalized(c.Record, id)
	}
	found := maps.Clone(w.records[id])
	if found != nil {
		delete(found, "pin_wo")
		for _, kept := range []string{"password", "pin_wo_version", "force_destroy", "size", "bytes"} {
			found[kept] = c.Record[kept]
		}
	}
	return answer{Record: found}
}

func normalized(sent record, id string) record {
	stored := maps.Clone(sent)
	stored["id"], stored["key"] = id, "key-of-"+id
	var spaced bytes.Buffer
	if policy, _ := sent["policy"].(string); json.Indent(&spaced, []byte(policy), "", "    ") == nil {
		stored["policy"] = spaced.String()
	}
	labels, _ := sent["labels"].([]any)
	if slices.Reverse(labels); len(labels) == 0 {
		delete(stored, "labels")
	}
	if sent["note"] == "" {
		delete(stored, "note")
	}
	return stored
}

func (w *world) edit(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

// once replaces the answer to the next call of a verb.
func (w *world) once(verb string, reply func(c call, usual func() answer) answer) {
	w.edit(func() {
		w.instead = func(c call, usual func() answer) *answer {
			if c.Verb != verb {
				return nil
			}
			w.instead = nil
			return new(reply(c, usual))
		}
	})
}

func (w *world) count(verb string) (n int) {
	w.edit(func() { n = len(w.calls[verb]) })
	return n
}

func (w *world) last(verb string) (c call) {
	w.edit(func() {
		if n := len(w.calls[verb]); n > 0 {
			c = w.calls[verb][n-1]
		}
	})
	return c
}

func (w *world) size() (n int) {
	w.edit(func() { n = len(w.records) })
	return n
}

func (w *world) value(id, attribute string) func() string {
	return func() (text string) {
		w.edit(func() { text = fmt.Sprint(w.records[id][attribute]) })
		return text
	}
}
