// Package endpoint carries a slow request from a user to the plane, behind the API server.
//
// Both sides describe it with the same Call. The plane serves its Handler, and the command line uses Ask.
package endpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
)

// A Call is a POST of a question Q, answered by an A.
type Call[Q, A any] struct {
	Resource schema.GroupResource
	Path     string
	// Name is the command's, and Less says how to ask for less.
	Name, Less string
	MaxBytes   int
	// MaxAtOnce are answered together, and MaxPerUser of them for one user. A client waits for its turn.
	MaxAtOnce, MaxPerUser int
	MaxTime               time.Duration
}

// A Service answers within a user's rights. Its error may be an API status.
type Service[Q, A any] func(ctx context.Context, user authenticationv1.UserInfo, question Q) (*A, error)

type handler[Q, A any] struct {
	Call[Q, A]
	service Service[Q, A]

	mu      sync.Mutex
	running map[string]int
	total   int
}

// Handler answers at Path. The request's context must name the user.
func (c Call[Q, A]) Handler(service Service[Q, A]) http.Handler {
	return &handler[Q, A]{Call: c, service: service, running: map[string]int{}}
}

func (h *handler[Q, A]) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, err := h.answer(w, r)
	if err != nil {
		Refuse(w, err)
		return
	}
	Answer(w, answer)
}

func (h *handler[Q, A]) answer(w http.ResponseWriter, r *http.Request) (*A, error) {
	who, signedIn := request.UserFrom(r.Context())
	if !signedIn {
		return nil, apierrors.NewUnauthorized(h.Name + " needs a user who is signed in")
	}
	if r.Method != http.MethodPost || r.URL.Path != h.Path {
		return nil, apierrors.NewMethodNotSupported(h.Resource, "anything but POST to "+h.Path)
	}
	if !h.enter(who.GetName()) {
		return nil, apierrors.NewTooManyRequests("the plane is busy with other "+h.Resource.Resource, 1)
	}
	defer h.leave(who.GetName())
	ctx, cancel := context.WithTimeout(r.Context(), h.MaxTime)
	defer cancel()
	// A client that never ends its request must not keep its turn. Not every connection can set that.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(h.MaxTime))
	data, err := io.ReadAll(io.LimitReader(r.Body, int64(h.MaxBytes)+1))
	if len(data) > h.MaxBytes {
		return nil, h.tooLarge()
	}
	var question Q
	if err == nil {
		err = json.Unmarshal(data, &question)
	}
	if err != nil {
		return nil, apierrors.NewBadRequest("cannot read the request: " + err.Error())
	}
	user := authenticationv1.UserInfo{Username: who.GetName(), UID: who.GetUID(), Groups: who.GetGroups(), Extra: map[string]authenticationv1.ExtraValue{}}
	for key, values := range who.GetExtra() {
		user.Extra[key] = values
	}
	answer, err := h.service(ctx, user, question)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, apierrors.NewTimeoutError(fmt.Sprintf("the %s took longer than %s: %s", h.Name, h.MaxTime, h.Less), 0)
	}
	return answer, err
}

func (c Call[Q, A]) tooLarge() error {
	return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("%s takes at most %d MiB: %s", c.Name, c.MaxBytes>>20, c.Less))
}

func (h *handler[Q, A]) enter(user string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.total >= h.MaxAtOnce || h.running[user] >= h.MaxPerUser {
		return false
	}
	h.total++
	h.running[user]++
	return true
}

func (h *handler[Q, A]) leave(user string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.total--
	if h.running[user]--; h.running[user] == 0 {
		delete(h.running, user)
	}
}

// Ask gets an answer from a plane, waiting for its turn.
func (c Call[Q, A]) Ask(ctx context.Context, client rest.Interface, question Q) (*A, error) {
	const pause = 250 * time.Millisecond
	body, err := json.Marshal(question)
	if err != nil {
		return nil, err
	}
	if len(body) > c.MaxBytes {
		return nil, c.tooLarge()
	}
	for deadline := time.Now().Add(c.MaxTime); ; time.Sleep(pause) {
		result := client.Post().AbsPath(c.Path).SetHeader("Content-Type", runtime.ContentTypeJSON).SetHeader("Accept", runtime.ContentTypeJSON).Body(body).Do(ctx)
		switch err := result.Error(); {
		case apierrors.IsTooManyRequests(err) && time.Now().Before(deadline):
			continue
		case apierrors.IsNotFound(err):
			return nil, fmt.Errorf("that server does not run a Monoplane that can %s: check KUBECONFIG, or pass --kubeconfig", c.Name)
		case err != nil:
			return nil, fmt.Errorf("cannot %s: %w", c.Name, err)
		}
		data, _ := result.Raw()
		answer := new(A)
		return answer, json.Unmarshal(data, answer)
	}
}

// As returns a config that acts as a user. The plane's own may do that.
func As(own *rest.Config, user authenticationv1.UserInfo) (*rest.Config, error) {
	if user.Username == "" {
		return nil, errors.New("the user has no name")
	}
	config := rest.CopyConfig(own)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	config.Impersonate = rest.ImpersonationConfig{UserName: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string][]string{}}
	for key, values := range user.Extra {
		config.Impersonate.Extra[key] = values
	}
	return config, nil
}
