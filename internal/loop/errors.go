package loop

import (
	"errors"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
)

// ErrStale ends a pass that worked from an old view. Nothing is reported, and the pass is run again.
var ErrStale = errors.New("the object changed while it was being reconciled")

// Waiting marks an error that only a change to something the pass read can cure, so that no timer retries it.
func Waiting(err error) error {
	if err == nil {
		return nil
	}
	return waitingError{err}
}

type waitingError struct{ error }

func (e waitingError) Unwrap() error { return e.error }

// WithReason names the reason of the event that reports an error. The innermost reason wins.
func WithReason(reason string, err error) error {
	if err == nil || errors.As(err, new(reasonedError)) {
		return err
	}
	return reasonedError{error: err, reason: reason}
}

type reasonedError struct {
	error
	reason string
}

func (e reasonedError) Unwrap() error { return e.error }

func reasonOf(err error) string {
	reasoned := reasonedError{reason: crossplane.ReasonReconcileError}
	errors.As(err, &reasoned)
	return reasoned.reason
}

// IsStale reports whether an error only means that the pass is to be run again.
func IsStale(err error) bool {
	return kube.IsLostRace(err) || errors.Is(err, ErrStale)
}
