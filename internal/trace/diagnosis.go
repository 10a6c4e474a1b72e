package trace

import (
	"slices"

	"github.com/monoplane/monoplane/internal/cause"
)

// The reasons that only a diagnosis gives.
const (
	ReferenceCycle    cause.Reason = "ReferenceCycle"
	PackageUnhealthy  cause.Reason = "PackageUnhealthy"
	PackageInactive   cause.Reason = "PackageInactive"
	DefinitionInvalid cause.Reason = "DefinitionInvalid"
	KindInactive      cause.Reason = "KindInactive"

	// These may pass with time.
	NotReady      cause.Reason = "NotReady"
	NotReconciled cause.Reason = "NotReconciled"
	Deleting      cause.Reason = "Deleting"
)

// A State is the verdict on an object.
type State string

// The states. Waiting is for an object that is not ready, although nothing is known to be wrong.
const (
	Healthy State = "Healthy"
	Waiting State = "Waiting"
	Stuck   State = "Stuck"
)

// A Diagnosis is the answer to why an object is as it is.
type Diagnosis struct {
	Object cause.Object `json:"object"`
	State  State        `json:"state"`
	// Causes has the root cause first, and then any that are apart from it.
	Causes []Finding `json:"causes"`
	// Unread is what the caller was not allowed or able to look at.
	Unread []Unread `json:"unread,omitempty"`
	// Truncated says that the search ended at MaxObjects or MaxDepth.
	Truncated bool `json:"truncated,omitempty"`
}

// A Finding is one root cause.
type Finding struct {
	Reason cause.Reason `json:"reason"`
	// About is the thing that is wrong or missing.
	About cause.Object `json:"about"`
	// Path leads from the object that was asked about to the one that has the Message.
	Path    []cause.Object `json:"path"`
	Summary string         `json:"summary"`
	Message string         `json:"message,omitempty"`
	Next    string         `json:"next"`
}

// An Unread is an object, or a kind, that could not be read.
type Unread struct {
	Object    cause.Object `json:"object"`
	Forbidden bool         `json:"forbidden"`
	Message   string       `json:"message"`
}

// mayPass reports whether waiting may be all that is needed.
func (f Finding) mayPass() bool {
	return slices.Contains([]cause.Reason{NotReady, NotReconciled, Deleting, cause.ReferenceNotReady}, f.Reason)
}

func isStuck(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return !f.mayPass() })
}

// conclude keeps each cause once, and leaves out the waits if there is something to be put right.
func (d *Diagnosis) conclude(findings []Finding) {
	switch {
	case isStuck(findings):
		d.State, findings = Stuck, slices.DeleteFunc(findings, Finding.mayPass)
	case len(findings) > 0:
		d.State = Waiting
	default:
		d.State = Healthy
	}
	d.Causes = distinct(findings)
}

func distinct(findings []Finding) []Finding {
	kept, seen := []Finding{}, map[cause.Cause]bool{}
	for _, finding := range findings {
		if key := (cause.Cause{Reason: finding.Reason, About: versionless(finding.About)}); !seen[key] {
			kept, seen[key] = append(kept, finding), true
		}
	}
	return kept
}
