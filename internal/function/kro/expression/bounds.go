package expression

import (
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

const (
	boundedFunction = "@bounded"
	// maxWork is how many comparisons one call may need at worst.
	maxWork    = 200_000_000
	maxPattern = 4096
)

// bounds are for the functions whose result or work outgrows their arguments, so that the meter would see it too late.
// Each is given the receiver, then the arguments, and says whether the call is small enough.
var bounds = map[string]func(args []ref.Val) bool{
	"replace": func(args []ref.Val) bool {
		return strings.Count(textAt(args, 0), textAt(args, 1))*len(textAt(args, 2)) <= maxValue
	},
	"join":        func(args []ref.Val) bool { return length(args[0])*len(textAt(args, 1)) <= maxValue },
	"split":       func(args []ref.Val) bool { return strings.Count(textAt(args, 0), textAt(args, 1))*overhead <= maxValue },
	"distinct":    func(args []ref.Val) bool { return length(args[0])*sizeOf(args[0], maxValue) <= 2*maxWork },
	"indexOf":     searchable,
	"lastIndexOf": searchable,
	"matches":     func(args []ref.Val) bool { return matchable(args, 1) },
	"find":        func(args []ref.Val) bool { return matchable(args, 1) },
	// Each match may read all the rest of the text.
	"findAll":    func(args []ref.Val) bool { return matchable(args, len(textAt(args, 0))/2+1) },
	"quantity":   modestQuantity,
	"isQuantity": modestQuantity,
}

func textAt(args []ref.Val, index int) string {
	if index >= len(args) {
		return ""
	}
	text, _ := args[index].(types.String)
	return string(text)
}

func searchable(args []ref.Val) bool { return len(textAt(args, 0))*len(textAt(args, 1)) <= maxWork }

func matchable(args []ref.Val, passes int) bool {
	if len(textAt(args, 1)) > maxPattern {
		return false
	}
	pattern, err := syntax.Parse(textAt(args, 1), syntax.Perl)
	if err != nil {
		return true // The function itself refuses it.
	}
	program, err := syntax.Compile(pattern.Simplify())
	return err != nil || len(textAt(args, 0))*passes <= maxWork/len(program.Inst)
}

var hugeQuantity = regexp.MustCompile(`[eE][-+]?0*[1-9]\d{3}|\d{1000}`)

func modestQuantity(args []ref.Val) bool { return !hugeQuantity.MatchString(textAt(args, 0)) }

// bound routes a call through callBounded, if it is to a function in bounds.
func (r *rewriter) bound(node ast.Expr) {
	call := node.AsCall()
	args := call.Args()
	if call.IsMemberFunction() {
		args = append([]ast.Expr{call.Target()}, args...)
	}
	if bounds[call.FunctionName()] != nil && len(args) > 0 {
		name := r.NewLiteral(r.id(), types.String(call.FunctionName()))
		node.SetKindCase(r.NewCall(node.ID(), boundedFunction, name, r.NewList(r.id(), args, nil)))
	}
}

func (l *language) callBounded(named, list ref.Val) ref.Val {
	name, args := string(named.(types.String)), elements(list.(traits.Lister))
	overload := l.bounded[name]
	switch {
	case !bounds[name](args):
		return refuse("%s() is given more than its limit allows", name)
	case overload.OperandTrait != 0 && !args[0].Type().HasTrait(overload.OperandTrait):
	case len(args) == 1 && overload.Unary != nil:
		return overload.Unary(args[0])
	case len(args) == 2 && overload.Binary != nil:
		return overload.Binary(args[0], args[1])
	case overload.Function != nil:
		return overload.Function(args...)
	}
	return types.NoSuchOverloadErr()
}
