// Package function is the contract between a Composition's pipeline and the functions that its steps name.
//
// A Function compiles a step's input once, and the Runner it returns serves every composite resource that uses
// the step. The types mirror Crossplane's RunFunction protocol as plain Go values, so a built-in function pays
// for no serialisation.
package function

import (
	"context"
	"time"
)

// Object is unstructured Kubernetes content. Its numbers are int64 or float64.
type Object = map[string]any

// A Function turns a step's input, which is nil if the step has none, into a Runner.
// An error means that the input can never work, whatever the request.
type Function interface {
	Compile(input Object) (Runner, error)
}

// A Runner runs one step, and is safe for concurrent use.
//
// Nobody modifies a Request or a Response once it is handed over, so a response may share what it did not change
// with its request. A fault in the user's data is a Fatal result; an error means that the function could not run.
type Runner interface {
	Run(ctx context.Context, request *Request) (*Response, error)
}

// A Request is what a step sees.
type Request struct {
	Observed State
	Desired  State
	Context  Object

	// A key with no items is a requirement that matched nothing; a missing key has not been looked up yet.
	RequiredResources map[string][]Object
	ExtraResources    map[string][]Object
	RequiredSchemas   map[string]Object

	// Credentials holds the data of each Secret that the step names.
	Credentials map[string]map[string][]byte
}

// A Response replaces the desired state and the context for the steps that follow.
type Response struct {
	Desired      State
	Context      Object
	Results      []Result
	Conditions   []Condition
	Requirements Requirements
	Output       Object

	// TTL is how long the answer holds if nothing it was made from changes. Zero means for ever.
	TTL time.Duration

	// Held names the resources that wait for an input, each with the reason. One that exists is left as it is,
	// whether or not Desired has it. The protocol cannot say this, so only built-in functions do.
	Held map[string]string
}

// State is a composite resource and its children, by resource name.
type State struct {
	Composite Resource
	Resources map[string]Resource
}

// A Resource is one observed or desired object.
type Resource struct {
	Object            Object
	ConnectionDetails map[string][]byte
	Ready             Readiness
}

// Readiness is a function's opinion of a desired resource.
type Readiness int

// The values of Readiness, numbered as in the protocol.
const (
	ReadyUnspecified Readiness = iota
	ReadyTrue
	ReadyFalse
)
