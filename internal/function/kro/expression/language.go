package expression

import (
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/ext"
	kubernetes "k8s.io/apiserver/pkg/cel/library"
)

// A language is CEL with all the libraries, and no variables.
type language struct {
	env *cel.Env
	// bounded holds the implementation of each function in bounds.
	bounded map[string]*functions.Overload
}

var loadLanguage = sync.OnceValues(func() (*language, error) {
	l := &language{bounded: map[string]*functions.Overload{}}
	two := []*cel.Type{cel.DynType, cel.DynType}
	var err error
	l.env, err = cel.NewEnv(append(library(),
		cel.OptionalTypes(), ext.Bindings(), ext.Encoders(), ext.Lists(), ext.Strings(), ext.TwoVarComprehensions(),
		kubernetes.Lists(), kubernetes.Quantity(), kubernetes.Regex(), kubernetes.URLs(),
		cel.Function(meterFunction, cel.Overload(meterFunction, two, cel.DynType, cel.BinaryBinding(metered))),
		cel.Function(boundedFunction, cel.Overload(boundedFunction, two, cel.DynType, cel.BinaryBinding(l.callBounded))),
		// Environments that extend this one then start from its checked declarations.
		cel.EagerlyValidateDeclarations(true),
	)...)
	if err != nil {
		return nil, err
	}
	declared := l.env.Functions()
	for name := range bounds {
		overloads, err := declared[name].Bindings()
		if err != nil {
			return nil, err
		}
		for _, overload := range overloads {
			if overload.Operator == name {
				l.bounded[name] = overload
			}
		}
	}
	return l, nil
})
