// Package cause names why an object is stuck, in a form that programs can follow.
//
// Crossplane gives every failure the reason ReconcileError. So the code that meets one calls Mark on its error, the
// reconcile loop stores the mark in a condition of its own, and Reported reads it back: for the owner, which passes
// it up, and for `monoplane why`.
package cause

import (
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Reason is a cause, as one word.
type Reason string

// The reasons that controllers report. Each comment says what the cause is about.
const (
	Failed                  Reason = "Failed"                  // Anything that has no reason of its own.
	Paused                  Reason = "Paused"                  // The paused object.
	NoComposition           Reason = "NoComposition"           // The kind, or the Composition that is named.
	FunctionUnavailable     Reason = "FunctionUnavailable"     // The Function.
	FunctionFailed          Reason = "FunctionFailed"          // The Function, unless the Composition has no pipeline.
	KindNotServed           Reason = "KindNotServed"           // The kind.
	ResourceRefused         Reason = "ResourceRefused"         // The composite resource whose child cannot be applied.
	ComposesItself          Reason = "ComposesItself"          // The Composition.
	NestingLimit            Reason = "NestingLimit"            // The outermost composite resource.
	Unsettled               Reason = "Unsettled"               // The composite resource whose output keeps changing.
	Contested               Reason = "Contested"               // The child that another writer keeps changing.
	ProviderConfigMissing   Reason = "ProviderConfigMissing"   // The config.
	CredentialsMissing      Reason = "CredentialsMissing"      // The Secret, or else the config.
	SecretMissing           Reason = "SecretMissing"           // The Secret that is absent, or lacks a key.
	ConnectionFailed        Reason = "ConnectionFailed"        // The config.
	ReferenceMissing        Reason = "ReferenceMissing"        // The target, or the kind that a selector finds none of.
	ReferenceNotReady       Reason = "ReferenceNotReady"       // The target.
	ProviderError           Reason = "ProviderError"           // The managed resource.
	ExternalResourceMissing Reason = "ExternalResourceMissing" // The managed resource.
	ReplacementNeedsConsent Reason = "ReplacementNeedsConsent" // The object to annotate.
	ApprovalPending         Reason = "ApprovalPending"         // The object whose change is held.
	ApprovalRejected        Reason = "ApprovalRejected"        // The object whose change is rejected.
	HeldByUsage             Reason = "HeldByUsage"             // The Usage, or else the object that it protects.
	HeldByFinalizer         Reason = "HeldByFinalizer"         // The object that has the finalizer.
	HeldByDependent         Reason = "HeldByDependent"         // What has to be deleted first.
)

// An Object names an object or, without a name, a kind.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

// Named returns the name of an object of a kind.
func Named(kind schema.GroupVersionKind, namespace, name string) Object {
	return Object{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: namespace, Name: name}
}

// NameOf returns an object's name.
func NameOf(object *unstructured.Unstructured) Object {
	return Named(object.GroupVersionKind(), object.GetNamespace(), object.GetName())
}

// GroupVersionKind returns the object's kind.
func (o Object) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.APIVersion, o.Kind)
}

// String gives KIND NAMESPACE/NAME, as far as the object has them.
func (o Object) String() string {
	switch {
	case o.Name == "":
		return o.Kind
	case o.Namespace == "":
		return o.Kind + " " + o.Name
	}
	return o.Kind + " " + o.Namespace + "/" + o.Name
}

func parseObject(text string) Object {
	var o Object
	o.APIVersion, text, _ = strings.Cut(text, " ")
	o.Kind, o.Name, _ = strings.Cut(text, " ")
	if namespace, name, namespaced := strings.Cut(o.Name, "/"); namespaced {
		o.Namespace, o.Name = namespace, name
	}
	if o.Kind == "" {
		return Object{}
	}
	return o
}

// A Cause is a reason, and what it is about. That is zero for the object that reports it.
type Cause struct {
	Reason Reason
	About  Object
}

// Mark gives an error a cause, in place of any that it had. Its text stays the same, and nil stays nil.
func Mark(reason Reason, about Object, err error) error {
	if err == nil {
		return nil
	}
	return marked{err, Cause{reason, about}}
}

// Fallback is Mark for an error that may have a more exact cause already.
func Fallback(reason Reason, about Object, err error) error {
	if Of(err).Reason != "" {
		return err
	}
	return Mark(reason, about, err)
}

// Of returns an error's cause, which is zero if it has none.
func Of(err error) Cause {
	var found interface{ Blocked() Cause }
	if errors.As(err, &found) {
		return found.Blocked()
	}
	return Cause{}
}

type marked struct {
	error
	cause Cause
}

func (m marked) Unwrap() error  { return m.error }
func (m marked) Blocked() Cause { return m.cause }
