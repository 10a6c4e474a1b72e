package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/builtin"
	"github.com/monoplane/monoplane/internal/function/gotemplating"
	"github.com/monoplane/monoplane/internal/xpkg/substitute"
)

// Annotations by which a Function in a file names a process on the developer's machine.
const (
	annotationRuntime           = "render.crossplane.io/runtime"
	annotationDevelopmentTarget = "render.crossplane.io/runtime-development-target"
	defaultDevelopmentTarget    = "localhost:9443"
)

// A Choice is what answers for a function: a built-in one, one at an endpoint or in a package, or both, for different inputs.
type Choice struct {
	// BuiltIn is the name of the built-in function.
	BuiltIn string
	// Lenient says that it stands in for a release that passed over the unknown fields of an input.
	Lenient bool
	// Endpoint is the address of the running function, and Insecure says that it is called without TLS.
	Endpoint string
	Insecure bool
	// Package is the package to run: for all inputs, or beside BuiltIn for those that read the image.
	Package string
	// Doubt says why the package is run although a function of its name is built in.
	Doubt string
}

// Choose decides what answers for a name, given the Function of that name or nil. It reads nothing.
func Choose(name string, installed *pkg.Function) (Choice, error) {
	if installed == nil {
		if _, found := builtin.Named(name); !found {
			return Choice{}, fmt.Errorf("there is no function %s; apply a Function of that name, or use one of %s", name, strings.Join(builtin.Names(), ", "))
		}
		return Choice{BuiltIn: name}, nil
	}
	choice, err := chooseInstalled(installed)
	if err != nil {
		return Choice{}, fmt.Errorf("the Function %s cannot run: %w", name, err)
	}
	return choice, nil
}

// ChooseOffline is Choose for a Function from a file, which may also ask for the development runtime.
// A plane pays no heed to that, since the same file is applied to it.
func ChooseOffline(name string, installed *pkg.Function) (Choice, error) {
	if installed == nil || installed.Annotations[annotationRuntime] != "Development" {
		return Choose(name, installed)
	}
	return Choice{Endpoint: cmp.Or(installed.Annotations[annotationDevelopmentTarget], defaultDevelopmentTarget), Insecure: true}, nil
}

func chooseInstalled(installed *pkg.Function) (Choice, error) {
	if value, set := installed.Annotations[pkg.AnnotationInsecure]; set && value != "true" && value != "false" {
		return Choice{}, fmt.Errorf(`annotation %s is %q; write "true" or "false"`, pkg.AnnotationInsecure, value)
	}
	decision, err := substitute.Decide(substitute.Package{Kind: substitute.KindFunction, Reference: installed.Spec.Package, Annotations: installed.Annotations})
	if err != nil {
		return Choice{}, err
	}
	choice := Choice{Endpoint: installed.Annotations[pkg.AnnotationEndpoint]}
	if choice.Endpoint != "" {
		choice.Insecure = installed.Annotations[pkg.AnnotationInsecure] == "true"
	}
	switch {
	case choice.Endpoint != "" && installed.Annotations[pkg.AnnotationBuiltIn] != "true":
		return choice, nil
	case installed.Spec.Package == "":
		return Choice{}, errors.New("it has no spec.package; set that, or run the function yourself and name its address in the annotation " + pkg.AnnotationEndpoint)
	case decision.Substitute == nil:
		return Choice{Package: installed.Spec.Package, Doubt: decision.Doubt}, nil
	}
	choice.BuiltIn, choice.Lenient = decision.Substitute.Name, decision.Lenient
	if choice.Endpoint == "" && choice.mayNeedImage() {
		choice.Package = installed.Spec.Package
	}
	return choice, nil
}

func (c Choice) mayNeedImage() bool {
	found, _ := builtin.Named(c.BuiltIn)
	_, templating := found.(gotemplating.Function)
	return templating
}

// For returns the built-in function that serves a step's input, or nil if the step is for the Endpoint or the Package.
func (c Choice) For(input function.Object) (function.Function, error) {
	if found, builtIn := builtin.Named(c.BuiltIn); builtIn && (!c.mayNeedImage() || !gotemplating.NeedsImage(input)) {
		if c.Lenient {
			return function.Lenient{Function: found}, nil
		}
		return found, nil
	}
	if c.Endpoint == "" && c.Package == "" {
		return nil, fmt.Errorf("the input reads files from the function's image, which the built-in %s does not have; put them inline, "+
			"or name a Function that has that image as its spec.package, or its address in the annotation %s", c.BuiltIn, pkg.AnnotationEndpoint)
	}
	return nil, nil
}
