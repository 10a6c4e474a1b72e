package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/jsontree"
)

// These stand in for the dynamic client's List and Watch, which parse each object five times over.

func (c *connection) collection(mapping Mapping, options metav1.ListOptions) *rest.Request {
	return c.request(http.MethodGet, mapping, "").SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

func (c *connection) list(ctx context.Context, kind schema.GroupVersionKind, mapping Mapping, options metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	answer, err := decodeResult(c.collection(mapping, options).Do(ctx))
	if err != nil {
		return nil, err
	}
	items, isList := answer.Object["items"]
	contents, _ := items.([]any)
	if !isList || contents == nil && items != nil {
		return nil, errors.New("the API server's answer is not a list")
	}
	delete(answer.Object, "items")
	list := &unstructured.UnstructuredList{Object: answer.Object, Items: make([]unstructured.Unstructured, len(contents))}
	var apiVersion, kindName any = kind.GroupVersion().String(), kind.Kind
	for i, item := range contents {
		content, isObject := item.(map[string]any)
		if !isObject {
			return nil, fmt.Errorf("item %d of the API server's answer is not an object", i)
		}
		// The items of a built-in kind come without these.
		content["apiVersion"], content["kind"] = apiVersion, kindName
		list.Items[i].Object = content
	}
	return list, nil
}

func (c *connection) watch(ctx context.Context, mapping Mapping, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	body, err := c.collection(mapping, options).Stream(ctx)
	if net.IsProbableEOF(err) || net.IsTimeout(err) {
		return watch.NewEmptyWatch(), nil
	} else if err != nil {
		return nil, err
	}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcher(eventStream{body: body, events: jsontree.NewDecoder(body)}, reporter), nil
}

type eventStream struct {
	body   io.Closer
	events *jsontree.Decoder
}

// Decode implements watch.Decoder, whose caller compares errors as they are.
func (s eventStream) Decode() (watch.EventType, runtime.Object, error) {
	event, err := s.events.Next()
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, context.Canceled):
		return "", nil, io.EOF
	case err != nil:
		return "", nil, err
	}
	eventType, _ := event["type"].(string)
	object, _ := event["object"].(map[string]any)
	if eventType == "" || object == nil {
		return "", nil, errors.New("a watch event lacks its type or its object")
	}
	return watch.EventType(eventType), &unstructured.Unstructured{Object: object}, nil
}

// Close implements watch.Decoder.
func (s eventStream) Close() { _ = s.body.Close() }
