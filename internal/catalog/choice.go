package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/builtin"
	"github.com/monoplane/monoplane/internal/function/gotemplating"
)

// Annotations by which a Function in a file names a process on the developer's machine.
const (
	annotationRuntime           = "render.crossplane.io/runtime"
	annotationDevelopmentTarget = "render.crossplane.io/runtime-development-target"
	defaultDevelopmentTarget    = "localhost:9443"
)

var useEndpoint = "run the function yourself and name its address in the annotation " + pkg.AnnotationEndpoint

// A Choice is what answers for a function: a built-in one, a running one, or both, for different inputs.
type Choice struct {
	// BuiltIn is the name of the built-in function.
	BuiltIn string
	// Lenient says that it stands in for a release that passed over the unknown fields of an input.
	Lenient bool
	// Endpoint is the address of the running function, and Insecure says that it is called without TLS.
	Endpoint string
	Insecure bool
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
	for _, key := range []string{pkg.AnnotationBuiltIn, pkg.AnnotationInsecure} {
		if value, set := installed.Annotations[key]; set && value != "true" && value != "false" {
			return Choice{}, fmt.Errorf(`annotation %s is %s; write "true" or "false"`, key, strconv.Quote(value))
		}
	}
	choice := Choice{Endpoint: installed.Annotations[pkg.AnnotationEndpoint], Insecure: installed.Annotations[pkg.AnnotationInsecure] == "true"}
	wish, source := installed.Annotations[pkg.AnnotationBuiltIn], parseReference(installed.Spec.Package)
	_, known := builtin.Named(source.repository)
	known = known && newestMinor[source.repository] != ""

	switch {
	case wish == "true" && !known:
		return Choice{}, fmt.Errorf("annotation %s asks for a built-in function, but spec.package names none of %s", pkg.AnnotationBuiltIn, strings.Join(builtin.Names(), ", "))
	case wish != "true" && choice.Endpoint != "":
		return choice, nil
	case installed.Spec.Package == "":
		return Choice{}, errors.New("it has no spec.package; set that, or " + useEndpoint)
	case wish == "false":
		return Choice{}, fmt.Errorf(`annotation %s is "false", and the plane does not run packages; remove it, or %s`, pkg.AnnotationBuiltIn, useEndpoint)
	case !known:
		return Choice{}, fmt.Errorf("package %s is not built in, and the plane does not run packages; %s", installed.Spec.Package, useEndpoint)
	case wish != "true" && source.doubt() != "":
		return Choice{}, fmt.Errorf(`the built-in %s does not stand in for package %s, as %s; if the two are alike, annotate it %s: "true", or else %s`,
			source.repository, installed.Spec.Package, source.doubt(), pkg.AnnotationBuiltIn, useEndpoint)
	}
	choice.BuiltIn, choice.Lenient = source.repository, source.lenient()
	return choice, nil
}

// For returns the built-in function that serves a step's input, or nil if the step is for the Endpoint.
func (c Choice) For(input function.Object) (function.Function, error) {
	found, builtIn := builtin.Named(c.BuiltIn)
	if _, templating := found.(gotemplating.Function); builtIn && (!templating || !gotemplating.NeedsImage(input)) {
		if c.Lenient {
			return function.Lenient{Function: found}, nil
		}
		return found, nil
	}
	if c.Endpoint == "" {
		return nil, fmt.Errorf("the input reads files from the function's image, which the built-in %s does not have; put them inline, or %s of a Function",
			c.BuiltIn, useEndpoint)
	}
	return nil, nil
}
