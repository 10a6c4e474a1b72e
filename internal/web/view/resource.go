package view

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/mask"
	"github.com/monoplane/monoplane/internal/trace"
	"github.com/monoplane/monoplane/internal/web/inventory"
)

const (
	mostCauses     = 5
	mostConditions = 50
)

// Resource is one object, what it is made of, and the details of one of those.
type Resource struct {
	Graph *Node `json:"graph"`
	// PartOf is the claim or the owner.
	PartOf   *cause.Object   `json:"partOf,omitempty"`
	Causes   []trace.Finding `json:"causes"`
	Selected Details         `json:"selected"`
	History  History         `json:"history"`
}

// Details are those of one object of a graph.
type Details struct {
	cause.Object
	// Created is in seconds since 1970, and zero for a Secret, of which little is read.
	Created      int64                  `json:"created"`
	Composition  string                 `json:"composition,omitempty"`
	ExternalName string                 `json:"externalName,omitempty"`
	Conditions   []crossplane.Condition `json:"conditions"`
	YAML         string                 `json:"yaml"`
}

// parseName reads APIVERSION,KIND,NAMESPACE,NAME, of which the last ones may be missing.
func parseName(text string) cause.Object {
	parts := append(strings.SplitN(text, ",", 4), "", "", "")
	return cause.Object{APIVersion: parts[0], Kind: parts[1], Namespace: parts[2], Name: parts[3]}
}

// Resource is a Page. Its query has the name of the object in of, and that of the selected one in node.
func (v *Viewer) Resource(ctx context.Context, query url.Values, show func(Resource, error)) {
	name := parseName(query.Get("of"))
	client, err := trace.Connect(v.config)
	if name.Kind == "" || name.Name == "" {
		err = fmt.Errorf("%q names no object: choose one from the list of resources", query.Get("of"))
	}
	if err != nil {
		show(Resource{}, err)
		return
	}
	type look struct {
		*inspection
		err error
	}
	looks, eventsChanged := make(chan look), v.inventory.Subscribe(ctx, inventory.Events)
	go func() {
		_ = client.Watch(ctx, func() (bool, error) { // It fails only if this function does.
			for {
				seen, err := v.inspect(ctx, client, name)
				select {
				case looks <- look{seen, err}:
				case <-ctx.Done():
					return true, nil
				}
				// The watch tells when a missing object appears, but not when a failure has passed.
				if err == nil || apierrors.IsNotFound(err) {
					return false, nil
				}
				time.Sleep(2 * time.Second)
				client.Rediscover()
			}
		})
	}()
	var latest look
	for {
		select {
		case <-ctx.Done():
			return
		case latest = <-looks:
		case <-eventsChanged:
			time.Sleep(pace)
		}
		switch {
		case apierrors.IsNotFound(latest.err):
			show(Resource{}, fmt.Errorf("%s does not exist, or has been deleted", name))
		case latest.err != nil:
			show(Resource{}, latest.err)
		case latest.inspection != nil:
			show(v.resource(latest.inspection, parseName(query.Get("node"))))
		}
	}
}

func (v *Viewer) resource(seen *inspection, selection cause.Object) (Resource, error) {
	g, room := newGraph(seen), mostNodes
	selected := g.byName[keyOf(selection)]
	if selected == nil || !selected.Readable {
		selected = g.root
	}
	details, err := detailsOf(selected.object, seen.mask)
	return Resource{
		Graph: g.root.drawn(&room), PartOf: partOf(seen.tree.Object), Causes: first(seen.diagnosis.Causes, mostCauses),
		Selected: details, History: v.history(selected, seen.mask),
	}, err
}

func detailsOf(object *unstructured.Unstructured, hidden *mask.Mask) (Details, error) {
	text, err := yaml.Marshal(hidden.Object(object))
	details := Details{
		Object: cause.NameOf(object), Created: max(object.GetCreationTimestamp().Unix(), 0), Composition: inventory.CompositionOf(object),
		ExternalName: hidden.HideName(object.GetAnnotations()[crossplane.AnnotationExternalName]), Conditions: []crossplane.Condition{}, YAML: string(text),
	}
	for _, item := range first(function.Field[[]any](object.Object, "status", "conditions"), mostConditions) {
		fields, _ := item.(map[string]any)
		condition, err := kube.Decode[crossplane.Condition](&unstructured.Unstructured{Object: fields})
		if err != nil {
			continue // The YAML shows it.
		}
		condition.Reason, condition.Message = hidden.HideName(condition.Reason), hidden.Text(condition.Message)
		details.Conditions = append(details.Conditions, *condition)
	}
	return details, err
}

func partOf(object *unstructured.Unstructured) *cause.Object {
	claim := func(field string) string { return function.Field[string](object.Object, "spec", "claimRef", field) }
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return &cause.Object{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: object.GetNamespace(), Name: owner.Name}
	} else if claim("name") != "" {
		return &cause.Object{APIVersion: claim("apiVersion"), Kind: claim("kind"), Namespace: cmp.Or(claim("namespace"), object.GetNamespace()), Name: claim("name")}
	}
	return nil
}
