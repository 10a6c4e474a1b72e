package expression

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
	"github.com/google/cel-go/parser"

	"github.com/monoplane/monoplane/internal/function"
)

// The limits of one Meter. A value's size is that of its text, plus overhead for each part of it.
const (
	maxSteps  = 1_000_000
	maxTime   = 5 * time.Second
	maxValue  = 16 * mebibyte
	maxMade   = 128 * mebibyte
	maxOutput = 32 * mebibyte

	mebibyte = 1 << 20
	overhead = 16
)

// Names that no expression can spell.
const (
	meterVariable = "@meter"
	meterFunction = "@metered"
)

// A Meter is the allowance of all the expressions in one run of a graph.
//
// CEL's own cost tracking charges for a call after it is made, and takes a list that holds another twice for two
// elements, so a short expression can exhaust memory under it. A Meter bounds the whole size of every value instead.
type Meter struct {
	stopped             func() error
	heavy               func()
	deadline            time.Time
	steps, made, output int
	err                 error
}

// NewMeter returns a full allowance, which also ends with the context.
func NewMeter(ctx context.Context) *Meter {
	return &Meter{stopped: ctx.Err, heavy: func() { function.Heavy(ctx) }, deadline: time.Now().Add(maxTime)}
}

// Spent reports whether a limit was reached. Nothing can be evaluated after that.
func (m *Meter) Spent() bool { return m.err != nil }

func (m *Meter) step() error {
	m.steps++
	switch {
	case m.err != nil:
	case m.steps > maxSteps:
		m.err = fmt.Errorf("the graph takes more than the limit of %d steps; loop over less", maxSteps)
	case time.Until(m.deadline) < 0:
		m.err = fmt.Errorf("the graph takes longer than the limit of %s; loop over less", maxTime)
	default:
		m.err = m.stopped()
	}
	return m.err
}

var errTooLarge = safeError(fmt.Sprintf("a value is larger than the limit of %d MiB", maxValue/mebibyte))

func (m *Meter) charge(value ref.Val) error {
	size := sizeOf(value, maxValue)
	if m.made += size; m.made > function.HeavyBytes {
		// Waiting for other runs is no fault of this one.
		left := time.Until(m.deadline)
		m.heavy()
		m.deadline = time.Now().Add(left)
	}
	switch {
	case m.step() != nil:
	case size > maxValue:
		m.err = errTooLarge
	case m.made > maxMade:
		m.err = fmt.Errorf("the graph's values add up to more than the limit of %d MiB", maxMade/mebibyte)
	}
	return m.err
}

func (m *Meter) emit(size int) error {
	if m.output += size; m.output > maxOutput && m.err == nil {
		m.err = fmt.Errorf("the graph's output is larger than the limit of %d MiB", maxOutput/mebibyte)
	}
	return m.err
}

// sizeOf measures a CEL value or unstructured content. It stops counting once it is past the limit.
func sizeOf(value any, limit int) int {
	size := overhead
	switch value := value.(type) {
	case string:
		size += len(value)
	case types.String:
		size += len(value)
	case types.Bytes:
		size += len(value)
	case function.Object:
		for key, field := range value {
			size += len(key) + sizeOf(field, limit-size)
		}
	case []any:
		for _, element := range value {
			size += sizeOf(element, limit-size)
		}
	case *types.Optional:
		size += sizeOf(unwrap(value), limit-size)
	case *object:
		if value.raw != nil {
			return sizeOf(value.raw, limit)
		}
		return sizeOf(value.Mapper, limit)
	case traits.Mapper:
		for keys := value.Iterator(); size <= limit && keys.HasNext() == types.True; {
			key := keys.Next()
			size += sizeOf(key, limit-size) + sizeOf(value.Get(key), limit-size)
		}
	case traits.Lister:
		for list := value.Iterator(); size <= limit && list.HasNext() == types.True; {
			size += sizeOf(list.Next(), limit-size)
		}
	}
	return size
}

// meterValue carries a Meter into a program.
type meterValue struct {
	types.Null
	*Meter
}

// metered is the function that meterTree calls.
func metered(meter, value ref.Val) ref.Val {
	if err := meter.(meterValue).charge(value); err != nil {
		// This is how an evaluation is ended: an error value could be swallowed by || or a macro.
		panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded, Message: err.Error()})
	}
	return ordered(value)
}

// lazy are the calls that make nothing, and that CEL must see as they are written.
var lazy = map[string]bool{
	operators.LogicalAnd: true, operators.LogicalOr: true, operators.Conditional: true,
	operators.Index: true, operators.OptIndex: true, operators.OptSelect: true, "or": true, "orValue": true,
}

// A rewriter adds nodes to a syntax tree.
type rewriter struct {
	ast.ExprFactory
	last int64
}

func newRewriter(tree *ast.AST) *rewriter { return &rewriter{ast.NewExprFactory(), ast.MaxID(tree)} }

func (r *rewriter) id() int64 {
	r.last++
	return r.last
}

// wrap turns a node into a call, whose last argument is what the node was. It returns that argument.
func (r *rewriter) wrap(node ast.Expr, name string, before ...ast.Expr) ast.Expr {
	inner := r.NewUnspecifiedExpr(r.id())
	inner.SetKindCase(node)
	node.SetKindCase(r.NewCall(node.ID(), name, append(before, inner)...))
	return inner
}

// meterTree passes each value that a tree makes, and each turn of a loop, through the meter.
// It returns what to call each node in a message.
func meterTree(tree *ast.AST) map[int64]string {
	r, calls := newRewriter(tree), map[int64]string{}
	meter := func(node ast.Expr) ast.Expr { return r.wrap(node, meterFunction, r.NewIdent(r.id(), meterVariable)) }
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(node ast.Expr) {
		switch node.Kind() {
		case ast.ComprehensionKind:
			meter(node.AsComprehension().LoopCondition())
			meter(node)
		case ast.ListKind, ast.MapKind:
			meter(node)
		case ast.CallKind:
			if call := node.AsCall(); !lazy[call.FunctionName()] && !accumulates(call) {
				name := call.FunctionName()
				r.bound(node)
				calls[meter(node).ID()] = displayName(name)
			}
		default:
		}
	}))
	return calls
}

// accumulates reports whether a call adds to a macro's result, which is measured once, at the end.
func accumulates(call ast.CallExpr) bool {
	return len(call.Args()) > 0 && call.Args()[0].AsIdent() == parser.HiddenAccumulatorName
}

func displayName(name string) string {
	if operator, found := operators.FindReverse(name); found {
		return "the operator " + operator
	}
	return strings.TrimPrefix(name, "@") + "()"
}
