package managed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed/config"
)

// annotationNeeds lists the objects that may have this one's finalizer, so that it can be taken off again.
const annotationNeeds = "monoplane.dev/needs"

var errOutside = errors.New("a reference cannot leave its own namespace")

// prepare has a kind that takes more than spec.forProvider make its parameters. It writes nothing.
func (l *look) prepare(ctx context.Context) (needs []*unstructured.Unstructured, err error) {
	if l.kind.Prepare == nil {
		return nil, nil
	}
	subject := &external.Subject{Object: l.pass.Object, Read: l.readForSubject}
	l.prepared, err = l.kind.Prepare(ctx, subject)
	l.secrets = map[string]string{}
	for i, value := range subject.Sensitive {
		l.secrets[fmt.Sprint("prepared[", i, "]")] = value
	}
	if err != nil {
		l.prepared = nil
	}
	return subject.Needs, redact(err, request{Secrets: l.wanted().Secrets})
}

// input is what the handler is given as parameters. It is nil if they could not be prepared.
func (l *look) input() external.Fields {
	if l.kind.Prepare == nil {
		return l.parameters()
	}
	return runtime.DeepCopyJSON(l.prepared)
}

// readForSubject keeps a namespaced object to its own namespace.
func (l *look) readForSubject(ctx context.Context, name external.ObjectName) (*unstructured.Unstructured, error) {
	ref, err := l.reachable(ctx, name)
	if err != nil {
		return nil, err
	}
	return l.pass.Client.Get(ctx, ref)
}

func (l *look) reachable(ctx context.Context, name external.ObjectName) (kube.Ref, error) {
	own := l.pass.Object.GetNamespace()
	ref := kube.Ref{Kind: name.Kind, Namespace: cmp.Or(name.Namespace, own), Name: name.Name}
	mapping, err := l.pass.Client.Mapping(ctx, name.Kind)
	switch {
	case err != nil:
	case own != "" && (ref.Namespace != own || !mapping.Namespaced):
		err = fmt.Errorf("%s %s is outside %q: %w", name.Kind.Kind, name.Name, own, errOutside)
	case mapping.Namespaced && ref.Namespace == "":
		err = fmt.Errorf("%s needs a namespace: set it", ref)
	}
	return ref, err
}

// hold keeps this object's finalizer on the objects that it needs, and on no others.
func (l *look) hold(ctx context.Context, needs []*unstructured.Unstructured) error {
	var held, wanted []need
	_ = json.Unmarshal([]byte(l.annotation(annotationNeeds)), &held) // Anyone may have edited it.
	for _, object := range needs {
		wanted = append(wanted, need{object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName()})
	}
	key := l.record.Key
	finalizer := fmt.Sprintf("monoplane.dev/needed-by-%.8x", sha256.Sum256([]byte(key.Group+"/"+key.String())))
	client := l.pass.Client.Untracked()
	for _, n := range held {
		ref, err := l.reachable(ctx, n.objectName())
		if err == nil && !slices.Contains(wanted, n) {
			err = config.SetFinalizer(ctx, client, ref, finalizer, false)
		}
		if err != nil && !kube.IsNotServed(err) && !errors.Is(err, errOutside) {
			return err
		}
	}
	if len(wanted) == 0 {
		l.annotate(annotationNeeds, "")
		return nil
	}
	l.annotate(annotationNeeds, string(external.Remember(wanted)))
	if err := l.save(ctx); err != nil {
		return err
	}
	for _, object := range needs {
		if err := config.SetFinalizer(ctx, client, kube.RefOf(object), finalizer, true); err != nil {
			return err
		}
	}
	return nil
}

// A need is one item of annotationNeeds.
type need struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

func (n need) objectName() external.ObjectName {
	return external.ObjectName{Kind: schema.FromAPIVersionAndKind(n.APIVersion, n.Kind), Namespace: n.Namespace, Name: n.Name}
}
