// Package layout says how a Terraform block looks in the Kubernetes API, and converts between the two.
//
// Names become lowerCamel, a block of at most one item becomes an object, and a secret argument becomes
// a …SecretRef. Decode reads a spec, Spec and Status write one, and Schemas describes both.
package layout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

const secretSuffix = "SecretRef"

// Options are the exceptions to the rules. Paths are Terraform's names, joined by dots.
type Options struct {
	// Objects are lists or sets that are shown as one object, although the schema does not limit them.
	Objects []string
	// NotInSpec are arguments that only the status shows.
	NotInSpec []string
	// Extra are top-level fields of the spec that are somebody else's to read.
	Extra []string
}

// A Layout is the API form of one block.
type Layout struct{ root *node }

type node struct {
	*tfschema.Field
	// name is the field's in the status. In the spec, a secret's has a suffix.
	name string
	// nesting is empty for a leaf. Unlike the field's own, it is also set for an attribute of an object type.
	nesting   tfschema.Nesting
	children  []*node
	singleton bool
	inSpec    bool
	// referable is set if a reference may fill the field.
	referable bool
	// others are the names beside the children's that a spec may have here.
	others []string
}

// New lays a block out.
func New(block *tfschema.Block, options Options) *Layout {
	root := &node{Field: &tfschema.Field{}, nesting: tfschema.Single, inSpec: true, others: slices.Clone(options.Extra)}
	root.adopt(block, "", options)
	return &Layout{root}
}

func (n *node) adopt(block *tfschema.Block, prefix string, options Options) {
	taken := make(map[string]bool, len(block.Fields))
	for _, f := range block.Fields {
		path := prefix + f.Name
		child := &node{Field: f, name: Camel(f.Name), inSpec: n.inSpec && f.IsArgument() && !slices.Contains(options.NotInSpec, path)}
		if taken[child.name] || taken[child.specName()] {
			child.name = f.Name
		}
		taken[child.name], taken[child.specName()] = true, true
		if nested, nesting := structure(f); nested != nil && !f.IsSecret() {
			child.nesting = nesting
			child.singleton = child.isList() && (f.MaxItems == 1 || slices.Contains(options.Objects, path))
			child.adopt(nested, path+".", options)
		}
		n.children = append(n.children, child)
	}
}

// structure returns the block of a field whose values are objects, or collections of them.
func structure(f *tfschema.Field) (*tfschema.Block, tfschema.Nesting) {
	switch {
	case f.Nested != nil:
		return f.Nested, f.Nesting
	case f.Type.IsObjectType():
		return tfschema.BlockOf(*f.Type), tfschema.Single
	case !f.Type.IsCollectionType() || !f.Type.ElementType().IsObjectType():
		return nil, ""
	case f.Type.IsMapType():
		return tfschema.BlockOf(f.Type.ElementType()), tfschema.Map
	}
	return tfschema.BlockOf(f.Type.ElementType()), tfschema.List
}

// Camel turns one of Terraform's names into the API's.
func Camel(name string) string {
	if !strings.Contains(name, "_") {
		return name
	}
	words := strings.Split(name, "_")
	for i, word := range words {
		if i > 0 && word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

func (n *node) isList() bool { return n.nesting == tfschema.List || n.nesting == tfschema.Set }

func (n *node) specName() string {
	if n.IsSecret() {
		return n.name + secretSuffix
	}
	return n.name
}

func (n *node) child(name string) *node {
	at, found := slices.BinarySearchFunc(n.children, name, func(c *node, name string) int { return strings.Compare(c.Name, name) })
	if !found {
		return nil
	}
	return n.children[at]
}

func (n *node) specChild(name string) *node {
	for _, child := range n.children {
		if child.inSpec && child.specName() == name {
			return child
		}
	}
	return nil
}

// below returns the prefix of the paths of a node's children, in the form of external.Reference.Field.
func (n *node) below(prefix string) string {
	if n.nesting == tfschema.Map {
		return prefix + n.name + ".*."
	}
	return prefix + n.name + "."
}

// walk visits every node, with the prefix of its API path.
func (n *node) walk(prefix string, visit func(prefix string, n *node)) {
	for _, child := range n.children {
		if visit(prefix, child); len(child.children) > 0 {
			child.walk(child.below(prefix), visit)
		}
	}
}

func (n *node) holds(kind cty.Type) bool { return n.Type != nil && n.Type.Equals(kind) }

func (n *node) holdsStrings() bool {
	return n.holds(cty.List(cty.String)) || n.holds(cty.Set(cty.String))
}

func (n *node) secretForm() external.SecretForm {
	switch {
	case n.holdsStrings():
		return external.ManyKeys
	case n.holds(cty.Map(cty.String)):
		return external.WholeSecret
	}
	return external.OneKey
}

// SecretInputs lists the spec's …SecretRef fields.
func (l *Layout) SecretInputs() []external.SecretInput {
	var inputs []external.SecretInput
	l.root.walk("", func(prefix string, n *node) {
		if !n.inSpec || !n.IsSecret() {
			return
		}
		description := "Takes " + n.name + " from a Secret. "
		if n.secretForm() == external.OneKey && !n.holds(cty.String) {
			description = "Takes " + n.name + " from a Secret, as JSON. "
		}
		inputs = append(inputs, external.SecretInput{Field: prefix + n.specName(), Form: n.secretForm(), Description: strings.TrimSpace(description + n.Description)})
	})
	return inputs
}

var positions = regexp.MustCompile(`\[[^]]*\]`)

// IsWriteOnly reports whether the secret input at a path, such as "user[0].passwordWoSecretRef", is never read back.
func (l *Layout) IsWriteOnly(path string) bool {
	n := l.root
	for name := range strings.SplitSeq(positions.ReplaceAllString(path, ""), ".") {
		if n = n.specChild(name); n == nil {
			return false
		}
	}
	return n.WriteOnly
}

// Refer makes room for a reference to the argument at a path, and completes it. It reports false if the
// installed provider has no such argument of strings, or needs the reference's names itself.
func (l *Layout) Refer(path string, reference external.Reference) (external.Reference, bool) {
	var parent *node
	n, prefix := l.root, ""
	for name := range strings.SplitSeq(path, ".") {
		if n != l.root {
			prefix = n.below(prefix)
		}
		if parent, n = n, n.child(name); n == nil {
			return reference, false
		}
	}
	reference.Field, reference.List = prefix+n.name, n.holdsStrings()
	names := []string{strings.TrimPrefix(reference.RefField(), prefix), strings.TrimPrefix(reference.SelectorField(), prefix)}
	taken := slices.Contains(parent.others, names[0]) || slices.Contains(parent.others, names[1]) ||
		slices.ContainsFunc(parent.children, func(sibling *node) bool { return slices.Contains(names, sibling.specName()) })
	if taken || !n.inSpec || n.IsSecret() || !reference.List && !n.holds(cty.String) {
		return reference, false
	}
	n.referable, parent.others = true, append(parent.others, names...)
	return reference, true
}

// Name returns what the spec calls the part that one of Terraform's paths leads to.
func (l *Layout) Name(path tfschema.Path) string {
	var named tfschema.Path
	n := l.root
	for _, step := range path {
		name, isName := step.(string)
		switch {
		case isName && n.child(name) != nil:
			n = n.child(name)
			if named = append(named, n.specName()); n.IsSecret() {
				return named.String() // Even its keys are secret.
			}
		case isName || !n.singleton:
			named = append(named, step)
		}
	}
	return named.String()
}
