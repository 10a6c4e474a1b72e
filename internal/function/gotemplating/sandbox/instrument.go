package sandbox

import (
	"reflect"
	"slices"
	"strconv"
	"text/template"
	"text/template/parse"
)

// The functions that instrument adds calls to. The parser does not know them, so a template cannot call them itself.
const (
	enterHook  = "_enter"
	leaveHook  = "_leave"
	workHook   = "_work"
	printHook  = "_print"
	methodHook = "_method"
)

const (
	// hookSteps is the price of calling a hook, and so of an empty loop's iteration.
	hookSteps = 5
	// smallBranch is the most steps that are paid for a branch whether or not it is taken, which saves a hook.
	smallBranch = 24
)

func (m *meter) hooks() template.FuncMap {
	return template.FuncMap{
		workHook: func(steps int) bool {
			m.work(float64(steps))
			return false
		},
		enterHook: func(steps, depth int) bool {
			if m.nesting += depth; m.nesting > maxNesting {
				panic(errNesting)
			}
			m.work(float64(steps))
			return false
		},
		leaveHook: func(depth int) bool {
			m.nesting -= depth
			return false
		},
		// These two take a reflect.Value, which passes a missing value on as missing.
		printHook: func(value reflect.Value) reflect.Value {
			if value.IsValid() {
				m.measure(value.Interface())
			}
			return value
		},
		methodHook: func(value reflect.Value) reflect.Value {
			if value.IsValid() {
				m.allocate(m.measure(value.Interface()).bytes)
			}
			return value
		},
	}
}

// instrument makes one template pay as it runs, notes the functions it calls, and returns how deeply it nests.
func instrument(root *parse.ListNode, called map[string]bool) int {
	r := &rewriter{called: called}
	steps := r.list(root)
	root.Nodes = slices.Insert(root.Nodes, 0, statement(root.Pos, enterHook, steps+3*hookSteps, r.deepest))
	root.Nodes = append(root.Nodes, statement(root.Pos, leaveHook, r.deepest))
	return r.deepest
}

// A rewriter's methods return the steps that a node takes and that no hook inside it pays for.
type rewriter struct {
	called         map[string]bool
	depth, deepest int
}

func (r *rewriter) descend() (ascend func()) {
	r.depth++
	r.deepest = max(r.deepest, r.depth)
	return func() { r.depth-- }
}

func (r *rewriter) list(list *parse.ListNode) (steps int) {
	defer r.descend()()
	for _, node := range list.Nodes {
		steps += r.node(node)
	}
	return steps
}

func (r *rewriter) node(node parse.Node) int {
	switch node := node.(type) {
	case *parse.ActionNode:
		steps := r.pipe(node.Pipe)
		if len(node.Pipe.Decl) == 0 {
			node.Pipe.Cmds = append(node.Pipe.Cmds, command(node.Pos, printHook))
			steps += hookSteps
		}
		return steps
	case *parse.IfNode:
		return r.pipe(node.Pipe) + r.branch(node.List) + r.branch(node.ElseList)
	case *parse.WithNode:
		return r.pipe(node.Pipe) + r.branch(node.List) + r.branch(node.ElseList)
	case *parse.RangeNode:
		payFirst(node.List, node.Pos, r.list(node.List))
		return r.pipe(node.Pipe) + r.branch(node.ElseList)
	case *parse.TemplateNode:
		return r.pipe(node.Pipe)
	case *parse.PipeNode:
		defer r.descend()()
		return r.pipe(node)
	case *parse.ChainNode:
		return r.node(node.Node) + len(node.Field)
	case *parse.FieldNode:
		return len(node.Ident)
	case *parse.VariableNode:
		return len(node.Ident)
	case *parse.IdentifierNode:
		r.called[node.Ident] = true
		return hookSteps
	case *parse.BreakNode, *parse.ContinueNode:
		return hookSteps
	}
	return 1
}

func (r *rewriter) branch(list *parse.ListNode) int {
	if list == nil {
		return 0
	}
	steps := r.list(list)
	if steps <= smallBranch {
		return steps
	}
	payFirst(list, list.Pos, steps)
	return 0
}

func (r *rewriter) pipe(pipe *parse.PipeNode) (steps int) {
	if pipe == nil {
		return 0
	}
	commands := make([]*parse.CommandNode, 0, len(pipe.Cmds)+1)
	for i, next := range pipe.Cmds {
		for _, argument := range next.Args {
			steps += r.node(argument)
		}
		commands = append(commands, next)
		// What takes arguments and is no function is a method, such as a time's Format, whose result can be larger.
		if next.Args[0].Type() != parse.NodeIdentifier && (i > 0 || len(next.Args) > 1) {
			commands = append(commands, command(next.Pos, methodHook))
		}
	}
	pipe.Cmds = commands
	return steps
}

func payFirst(list *parse.ListNode, at parse.Pos, steps int) {
	list.Nodes = slices.Insert(list.Nodes, 0, statement(at, workHook, steps+hookSteps))
}

// statement is {{if hook numbers}}{{end}}, which prints nothing.
func statement(at parse.Pos, hook string, numbers ...int) parse.Node {
	return &parse.IfNode{BranchNode: parse.BranchNode{
		NodeType: parse.NodeIf, Pos: at,
		Pipe: &parse.PipeNode{NodeType: parse.NodePipe, Pos: at, Cmds: []*parse.CommandNode{command(at, hook, numbers...)}},
		List: &parse.ListNode{NodeType: parse.NodeList, Pos: at},
	}}
}

func command(at parse.Pos, hook string, numbers ...int) *parse.CommandNode {
	call := &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: []parse.Node{parse.NewIdentifier(hook).SetPos(at)}}
	for _, number := range numbers {
		call.Args = append(call.Args, &parse.NumberNode{
			NodeType: parse.NodeNumber, Pos: at, IsInt: true, Int64: int64(number), Text: strconv.Itoa(number),
		})
	}
	return call
}
