package kube

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
)

// A Verb is one of a Client's ways to write.
type Verb string

// The verbs, named after the Client's methods.
const (
	VerbCreate       Verb = "create"
	VerbUpdate       Verb = "update"
	VerbUpdateStatus Verb = "updatestatus"
	VerbApply        Verb = "apply"
	VerbPatch        Verb = "patch"
	VerbDelete       Verb = "delete"
)

// A Write is a request to a DraftServer.
type Write struct {
	Verb Verb
	// Ref has no name for VerbCreate.
	Ref     Ref
	Manager string
	// Content is the object, the patch or the DeleteOptions.
	Content map[string]any
}

var requestInfos = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

// draftTransport answers a draft's requests where they would leave the process, so none can be overlooked.
type draftTransport struct{ *Draft }

func (t draftTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	code := http.StatusOK
	content, err := t.answer(r)
	if err != nil {
		failure, isStatus := errors.AsType[*apierrors.StatusError](err)
		if !isStatus {
			failure = apierrors.NewBadRequest(err.Error())
		}
		status := failure.ErrStatus
		status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
		code, content = int(status.Code), status
	}
	body, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: code, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(bytes.NewReader(body)), Request: r}, nil
}

func (t draftTransport) answer(r *http.Request) (any, error) {
	info, err := requestInfos.NewRequestInfo(r)
	if err != nil {
		return nil, err
	}
	resource := schema.GroupVersionResource{Group: info.APIGroup, Version: info.APIVersion, Resource: info.Resource}
	stores := t.stores(func(s *store) bool { return s.mapping.Resource == resource })
	if len(stores) == 0 {
		return nil, fmt.Errorf("a preview cannot %s %s", info.Verb, resource.GroupResource())
	}
	store := stores[0]
	key := store.keyOf(info.Namespace, info.Name)
	switch {
	case info.Verb == "list" && info.LabelSelector == "":
		items := []map[string]any{}
		for _, object := range store.lookUp(everything, "", "") {
			items = append(items, object.Object)
		}
		return map[string]any{"apiVersion": "v1", "kind": "List", "items": items}, nil
	case info.Verb == "get":
		if object := store.get(key); object != nil {
			return object.Object, nil
		}
		return nil, apierrors.NewNotFound(resource.GroupResource(), key.name)
	case r.Body == nil:
		return nil, fmt.Errorf("a preview cannot %s %s", info.Verb, resource.GroupResource())
	}
	write := Write{Verb: Verb(info.Verb + info.Subresource), Ref: Ref{Kind: store.kind, Namespace: key.namespace, Name: key.name}, Manager: r.URL.Query().Get("fieldManager")}
	if r.Header.Get("Content-Type") == string(types.ApplyYAMLPatchType) {
		write.Verb = VerbApply
	}
	body, err := io.ReadAll(r.Body)
	if err := errors.Join(err, r.Body.Close(), json.Unmarshal(body, &write.Content)); err != nil {
		return nil, err
	}
	written, err := t.server.Write(r.Context(), write)
	if err != nil {
		return nil, err
	}
	if answer, wanted := r.Context().Value(answerKey{}).(**unstructured.Unstructured); wanted {
		*answer = written
		return struct{}{}, nil
	}
	return written.Object, nil
}

type answerKey struct{}

// doOnDraft takes the outcome of a write as it is, which spares encoding and decoding it.
func doOnDraft(ctx context.Context, request *rest.Request) (written *unstructured.Unstructured, err error) {
	decoded, err := decodeResult(request.Do(context.WithValue(ctx, answerKey{}, &written)))
	return cmp.Or(written, decoded), err
}
