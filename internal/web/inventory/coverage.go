package inventory

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Coverage says how much of some classes the rows cover, so that what is unseen does not pass for healthy.
type Coverage struct {
	// Loading is set until every kind has been tried once.
	Loading bool `json:"loading,omitempty"`
	// Listed and Refused count kinds.
	Listed  int `json:"listed"`
	Refused int `json:"refused"`
	// Namespace is set if any kind is listed only there.
	Namespace string `json:"namespace,omitempty"`
	// Failure is the first error that is not a refusal.
	Failure string `json:"failure,omitempty"`
}

// Coverage returns that of some classes.
func (inv *Inventory) Coverage(classes ...Class) Coverage {
	inv.mu.RLock()
	discovery := inv.discovery
	inv.mu.RUnlock()
	c := Coverage{Loading: !discovery.Tried}
	if discovery.Err != nil {
		c.Failure = discovery.Err.Error()
	}
	if inv.scope.Only {
		c.Namespace = inv.scope.Namespace
	}
	for _, s := range inv.shelvesOf(classes) {
		if s.rows == nil {
			continue
		}
		switch state := s.rows.State(); {
		case !state.Tried:
			c.Loading = true
		case apierrors.IsForbidden(state.Err):
			c.Refused++
		case state.Err == nil:
			c.Listed++
			c.Namespace = max(c.Namespace, state.Namespace)
		case c.Failure == "" && !apierrors.IsNotFound(state.Err):
			c.Failure = "cannot list " + s.Plural + "." + s.Group + ": " + state.Err.Error()
		}
	}
	return c
}
