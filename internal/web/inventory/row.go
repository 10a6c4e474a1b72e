package inventory

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	approval "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/approval/desk"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/trace"
)

// A Row is what a list says of an object. It has names, and no message, since a message might quote a secret.
type Row struct {
	cause.Object
	Class Class `json:"class"`
	// State is Waiting for an approval that is pending.
	State   trace.State  `json:"state"`
	Reason  cause.Reason `json:"reason,omitempty"`
	Summary string       `json:"summary,omitempty"`
	// Created is in seconds since 1970.
	Created     int64  `json:"created"`
	Composition string `json:"composition,omitempty"`
	// Source, Version and BuiltIn are a package's.
	Source  string `json:"source,omitempty"`
	Version string `json:"version,omitempty"`
	BuiltIn string `json:"builtIn,omitempty"`

	About    cause.Object `json:"-"`
	Revision string       `json:"-"`
	// Owner is the controller of a nested composite resource, and Claim the claim of another.
	UID, Owner types.UID    `json:"-"`
	Claim      cause.Object `json:"-"`
	// Words are what a search looks through, in lower case.
	Words string `json:"-"`
}

// RowOf digests an object.
func RowOf(class Class, object *unstructured.Unstructured) Row {
	if class == Approval {
		return approvalRow(object, "")
	}
	text := func(path ...string) string { return function.Field[string](object.Object, path...) }
	row := Row{
		Object: cause.NameOf(object), Class: class, Created: object.GetCreationTimestamp().Unix(), UID: object.GetUID(), Revision: object.GetResourceVersion(),
		Composition: CompositionOf(object),
		Claim:       cause.Object{Kind: text("spec", "claimRef", "kind"), Namespace: text("spec", "claimRef", "namespace"), Name: text("spec", "claimRef", "name")},
	}
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		row.Owner = owner.UID
	}
	var findings []trace.Finding
	if row.State, findings = trace.Glance(object); len(findings) > 0 {
		row.Reason, row.About, row.Summary = findings[0].Reason, findings[0].About, findings[0].Summary
	}
	if class == Package {
		source, version := trace.ImageOf(object)
		row.Source, row.Version = cmp.Or(source, text("spec", "source")), cmp.Or(version, text("status", "version"), text("spec", "version"))
		row.BuiltIn = text("status", "builtIn")
	}
	row.Words = strings.ToLower(strings.Join([]string{row.Kind, row.Namespace + "/" + row.Name, row.Composition, string(row.Reason)}, " "))
	return row
}

// CompositionOf names the Composition of a claim or composite resource.
func CompositionOf(object *unstructured.Unstructured) string {
	return cmp.Or(function.Field[string](object.Object, "spec", "crossplane", "compositionRef", "name"), function.Field[string](object.Object, "spec", "compositionRef", "name"))
}

// approvalRow counts an approval as pending only if it concerns the namespace. An empty one means any.
func approvalRow(object *unstructured.Unstructured, namespace string) Row {
	row := Row{Object: cause.NameOf(object), Class: Approval, State: trace.Healthy, Revision: object.GetResourceVersion()}
	if held, err := kube.Decode[approval.Approval](object); err == nil && held.Phase() == approval.Pending && desk.Concerns(held, namespace) {
		row.State = trace.Waiting
	}
	return row
}
