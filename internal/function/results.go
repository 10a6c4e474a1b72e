package function

import "fmt"

// Severity says what a Result does to the pipeline.
type Severity int

// The values of Severity, numbered as in the protocol. An unspecified one counts as a warning.
const (
	SeverityUnspecified Severity = iota
	SeverityFatal
	SeverityWarning
	SeverityNormal
)

// Target says who is told of a Result or a Condition.
type Target int

// The values of Target, numbered as in the protocol. An unspecified one means the composite resource.
const (
	TargetUnspecified Target = iota
	TargetComposite
	TargetCompositeAndClaim
)

// A Result is a message from a step. A fatal one stops the pipeline, and nothing is applied or deleted.
type Result struct {
	Severity Severity
	Reason   string
	Message  string
	Target   Target
}

// ConditionStatus is the status of a Condition, spelled as in Kubernetes.
type ConditionStatus string

// The values of ConditionStatus.
const (
	ConditionUnknown ConditionStatus = "Unknown"
	ConditionTrue    ConditionStatus = "True"
	ConditionFalse   ConditionStatus = "False"
)

// A Condition is one that a step wants on the composite resource.
type Condition struct {
	Type    string
	Status  ConditionStatus
	Reason  string
	Message string
	Target  Target
}

// PassThrough starts a response that changes nothing.
func PassThrough(request *Request) *Response {
	return &Response{Desired: request.Desired, Context: request.Context}
}

// Fail adds a fatal result, and returns the response so that a Runner can return it at once.
func (r *Response) Fail(err error) *Response {
	r.Results = append(r.Results, Result{Severity: SeverityFatal, Message: err.Error()})
	return r
}

// Warnf adds a warning.
func (r *Response) Warnf(format string, args ...any) {
	r.Results = append(r.Results, Result{Severity: SeverityWarning, Message: fmt.Sprintf(format, args...)})
}

// Hold marks a resource as waiting for an input.
func (r *Response) Hold(name, reason string) {
	if r.Held == nil {
		r.Held = map[string]string{}
	}
	r.Held[name] = reason
}
