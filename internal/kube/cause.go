package kube

import "github.com/monoplane/monoplane/internal/cause"

// Object returns the name as a cause holds it.
func (r Ref) Object() cause.Object { return cause.Named(r.Kind, r.Namespace, r.Name) }

// Blocked lets cause.Of tell which kind is missing.
func (e *NotServedError) Blocked() cause.Cause {
	return cause.Cause{Reason: cause.KindNotServed, About: cause.Named(e.Kind, "", "")}
}
