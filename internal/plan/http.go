package plan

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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
)

// Requests past these limits are refused.
const (
	MaxBytes     = 16 << 20
	MaxManifests = 5000
	// MaxPlans are made at once, and MaxPlansPerUser of them for one user. A client waits for its turn.
	MaxPlans        = 4
	MaxPlansPerUser = 2
	MaxTime         = 10 * time.Minute
)

// A Service makes plans, as Planner.Plan does.
type Service func(ctx context.Context, user authenticationv1.UserInfo, request api.Request) (*api.Plan, error)

type handler struct {
	plan Service

	mu      sync.Mutex
	running map[string]int
	total   int
}

// Handler answers at api.Path. The request's context must name the user.
func Handler(plan Service) http.Handler { return &handler{plan: plan, running: map[string]int{}} }

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	code := http.StatusOK
	var answer any
	answer, err := h.answer(w, r)
	if err != nil {
		failure, isStatus := errors.AsType[*apierrors.StatusError](err)
		if !isStatus {
			failure = apierrors.NewInternalError(err)
		}
		status := failure.ErrStatus
		status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
		code, answer = int(status.Code), status
	}
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(answer) // The client may have left.
}

func (h *handler) answer(w http.ResponseWriter, r *http.Request) (*api.Plan, error) {
	who, signedIn := request.UserFrom(r.Context())
	if !signedIn {
		return nil, apierrors.NewUnauthorized("a plan needs a user who is signed in")
	}
	if r.Method != http.MethodPost || r.URL.Path != api.Path {
		return nil, apierrors.NewMethodNotSupported(schema.GroupResource{Group: api.Group, Resource: api.Resource}, "anything but POST to "+api.Path)
	}
	if !h.enter(who.GetName()) {
		return nil, apierrors.NewTooManyRequests("the plane is busy with other plans", 1)
	}
	defer h.leave(who.GetName())
	ctx, cancel := context.WithTimeout(r.Context(), MaxTime)
	defer cancel()
	// A client that never ends its request must not keep its turn. Not every connection can set that.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(MaxTime))
	asked, err := decode(r.Body)
	if err != nil {
		return nil, err
	}
	user := authenticationv1.UserInfo{Username: who.GetName(), UID: who.GetUID(), Groups: who.GetGroups(), Extra: map[string]authenticationv1.ExtraValue{}}
	for key, values := range who.GetExtra() {
		user.Extra[key] = values
	}
	plan, err := h.plan(ctx, user, asked)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, apierrors.NewTimeoutError(fmt.Sprintf("the plan took longer than %s: plan fewer files, or one namespace, at once", MaxTime), 0)
	}
	return plan, err
}

func decode(body io.Reader) (asked api.Request, err error) {
	data, err := io.ReadAll(io.LimitReader(body, MaxBytes+1))
	if len(data) > MaxBytes {
		return asked, tooLarge()
	}
	if err == nil {
		err = json.Unmarshal(data, &asked)
	}
	switch {
	case err != nil:
		return asked, apierrors.NewBadRequest("cannot read the request: " + err.Error())
	case len(asked.Manifests) > MaxManifests:
		return asked, tooLarge()
	case asked.Delete && len(asked.Manifests) == 0:
		return asked, apierrors.NewBadRequest("a deletion needs manifests")
	}
	return asked, nil
}

func tooLarge() error {
	return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("a plan takes at most %d manifests and %d MiB: plan fewer files at once", MaxManifests, MaxBytes>>20))
}

func (h *handler) enter(user string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.total >= MaxPlans || h.running[user] >= MaxPlansPerUser {
		return false
	}
	h.total++
	h.running[user]++
	return true
}

func (h *handler) leave(user string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.total--
	if h.running[user]--; h.running[user] == 0 {
		delete(h.running, user)
	}
}

// Ask gets a plan from a plane, waiting for its turn.
func Ask(ctx context.Context, client rest.Interface, asked api.Request) (*api.Plan, error) {
	const pause = 250 * time.Millisecond
	body, err := json.Marshal(asked)
	if err != nil {
		return nil, err
	}
	if len(body) > MaxBytes {
		return nil, tooLarge()
	}
	for deadline := time.Now().Add(MaxTime); ; time.Sleep(pause) {
		result := client.Post().AbsPath(api.Path).SetHeader("Content-Type", runtime.ContentTypeJSON).SetHeader("Accept", runtime.ContentTypeJSON).Body(body).Do(ctx)
		switch err := result.Error(); {
		case apierrors.IsTooManyRequests(err) && time.Now().Before(deadline):
			continue
		case apierrors.IsNotFound(err):
			return nil, errors.New("that server does not run a Monoplane that can plan: check KUBECONFIG, or pass --kubeconfig")
		case err != nil:
			return nil, fmt.Errorf("cannot get a plan: %w", err)
		}
		answer, _ := result.Raw()
		plan := &api.Plan{}
		return plan, json.Unmarshal(answer, plan)
	}
}
