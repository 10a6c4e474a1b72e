package cluster

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/api"
	"github.com/monoplane/monoplane/internal/admission"
	"github.com/monoplane/monoplane/internal/cluster/webhook"
	"github.com/monoplane/monoplane/internal/plane"
)

// idleReplica makes no request.
func idleReplica(t *testing.T) *replica {
	t.Helper()
	r, err := newReplica(Options{
		Config: &rest.Config{Host: "127.0.0.1:1"}, CacheDir: t.TempDir(), Plane: plane.Options{Namespace: "example", Logger: slog.New(slog.DiscardHandler)},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.plane.Close)
	return r
}

func TestTheWebhooksHaveARuleForEachKindThatAReviewerNames(t *testing.T) {
	crds, err := api.CRDs()
	if err != nil {
		t.Fatal(err)
	}
	hooks := webhook.Configurations("example", "")[0].Webhooks
	rules := slices.Concat(hooks[0].Rules, hooks[len(hooks)-1].Rules)
	reviewers, _ := idleReplica(t).plane.Reviewer().(admission.Reviewers)
	reviewers = slices.DeleteFunc(reviewers, func(r admission.Reviewer) bool {
		switch r.(type) {
		// These name no kind: they go by the request's options, the stored policies and an annotation.
		case admission.Claims, admission.Guards, admission.FirstUIDs:
			return true
		}
		return false
	})
	for _, crd := range crds {
		for _, operation := range []admissionv1.Operation{admissionv1.Create, admissionv1.Update, admissionv1.Delete} {
			sent := slices.ContainsFunc(rules, func(rule registration.RuleWithOperations) bool {
				return rule.APIGroups[0] == crd.Spec.Group && slices.Contains([]string{"*", crd.Spec.Names.Plural}, rule.Resources[0]) &&
					slices.Contains(rule.Operations, registration.OperationType(operation))
			})
			if wanted := reviewers.Concerns(schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}, operation, nil); sent != wanted {
				t.Errorf("%s of %s: sent to the webhook is %t, and of concern to a reviewer is %t", operation, crd.Name, sent, wanted)
			}
		}
	}
}

func TestTheChartGrantsEachAPIService(t *testing.T) {
	roles, err := os.ReadFile("../../charts/monoplane/templates/rbac.yaml")
	if err != nil {
		t.Fatal(err)
	}
	r := idleReplica(t)
	for _, endpoint := range append(r.endpoints, r.reviews) {
		if name := endpoint.Resource.Version + "." + endpoint.Resource.Group; !strings.Contains(string(roles), name) {
			t.Errorf("the chart's roles do not name the APIService %s", name)
		}
	}
}

// review returns the answer to a caller, who may be nil.
func review(t *testing.T, caller user.Info, body string) string {
	ctx, answer := t.Context(), httptest.NewRecorder()
	if caller != nil {
		ctx = request.WithUser(ctx, caller)
	}
	webhook.Handler(admission.Reviewers{}).ServeHTTP(answer, httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(body)))
	return answer.Body.String()
}

func TestOnlyTheAPIServerGetsAReview(t *testing.T) {
	for _, caller := range []user.Info{
		nil, &user.DefaultInfo{Name: user.APIServerUser}, &user.DefaultInfo{Name: "admin", Groups: []string{user.SystemPrivilegedGroup}},
	} {
		if got := review(t, caller, `{"request":{"operation":"CREATE","object":{}}}`); !strings.HasPrefix(got, "only the API server") {
			t.Errorf("%v got %s", caller, got)
		}
	}
}

func TestMalformedReviewsAreRefused(t *testing.T) {
	server := &user.DefaultInfo{Name: user.APIServerUser, Groups: []string{user.SystemPrivilegedGroup}}
	for body, want := range map[string]string{
		``:                                   "want an AdmissionReview",
		`{}`:                                 "want an AdmissionReview",
		strings.Repeat(" ", 9<<20):           "at most 8 MiB",
		`{"request":{"operation":"DELETE"}}`: "do not fit its operation",
		`{"request":{"operation":"CREATE","object":[1]}}`: `"allowed":false`,
		`{"request":{"operation":"CREATE","object":{}}}`:  `"allowed":true`,
	} {
		if got := review(t, server, body); !strings.Contains(got, want) {
			t.Errorf("%.60q: got %s, want %s", body, got, want)
		}
	}
}
