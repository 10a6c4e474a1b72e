package plan

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
)

func TestRequestsPastALimitAreRefused(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	h := Handler(func(context.Context, authenticationv1.UserInfo, api.Request) (*api.Plan, error) {
		entered <- struct{}{}
		<-release
		return &api.Plan{}, nil
	})
	want := func(code int, name, body string) {
		t.Helper()
		ctx, answer := t.Context(), httptest.NewRecorder()
		if name != "" {
			ctx = request.WithUser(ctx, &user.DefaultInfo{Name: name})
		}
		if h.ServeHTTP(answer, httptest.NewRequestWithContext(ctx, http.MethodPost, api.Path, strings.NewReader(body))); answer.Code != code {
			t.Errorf("%.40s: got %d, want %d: %s", body, answer.Code, code, answer.Body)
		}
	}
	want(http.StatusUnauthorized, "", "{}")
	want(http.StatusBadRequest, "a", "{")
	want(http.StatusBadRequest, "a", `{"delete": true}`)
	want(http.StatusRequestEntityTooLarge, "a", strings.Repeat(" ", MaxBytes)+"{}")
	want(http.StatusRequestEntityTooLarge, "a", `{"manifests": [`+strings.Repeat("{},", MaxManifests)+"{}]}")

	var running sync.WaitGroup
	for _, name := range []string{"a", "b"} {
		for range MaxPlansPerUser {
			running.Go(func() { want(http.StatusOK, name, "{}") })
			<-entered
		}
		want(http.StatusTooManyRequests, name, "{}")
	}
	want(http.StatusTooManyRequests, "c", "{}")
	close(release)
	running.Wait()
	go func() { <-entered }()
	want(http.StatusOK, "a", "{}")
}
