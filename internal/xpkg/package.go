// Package xpkg reads packages in Crossplane's format from OCI registries, through a cache on disk.
//
// Make one Client for a cache folder. Resolve and Tags ask the registry. Pull, RootFS and Verify ask it only for what the
// cache lacks, so they work with no registry once they have worked with one. Prune drops what is no longer used.
package xpkg

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/manifest"
)

// Where an image keeps its package.
const (
	// StreamFile holds the metadata and the objects, as a YAML stream.
	StreamFile = "package.yaml"
	// LayerAnnotation says what a layer is for. BaseLayer marks the one with StreamFile.
	LayerAnnotation = "io.crossplane.xpkg"
	BaseLayer       = "base"
)

// A package past these limits is refused. Each of its objects is also bound by the limits of package manifest.
const (
	MaxStreamSize = 128 << 20
	MaxObjects    = 10_000
)

// A Kind is a type of package.
type Kind string

// The types of package.
const (
	Provider      Kind = "Provider"
	Configuration Kind = "Configuration"
	Function      Kind = "Function"
)

// A Package is the content of a StreamFile.
type Package struct {
	// Digest is that of the image or index, as in sha256:0123… It is empty for a package that was not pulled.
	Digest string
	Meta   Meta
	// Objects are what the package installs, in their order. The metadata is not among them.
	Objects []*unstructured.Unstructured
}

var (
	crd = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

	contents = map[Kind][]schema.GroupKind{
		Function: {crd},
		Provider: {
			crd,
			{Group: "apiextensions.crossplane.io", Kind: "ManagedResourceDefinition"},
			{Group: "admissionregistration.k8s.io", Kind: "MutatingWebhookConfiguration"},
			{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration"},
		},
		Configuration: {
			{Group: "apiextensions.crossplane.io", Kind: "CompositeResourceDefinition"},
			{Group: "apiextensions.crossplane.io", Kind: "Composition"},
			{Group: "apiextensions.crossplane.io", Kind: "ManagedResourceActivationPolicy"},
			{Group: "ops.crossplane.io", Kind: "Operation"},
			{Group: "ops.crossplane.io", Kind: "CronOperation"},
			{Group: "ops.crossplane.io", Kind: "WatchOperation"},
			{Group: "pkg.monoplane.dev", Kind: "TerraformProvider"},
		},
	}
)

// Parse reads a StreamFile.
func Parse(stream []byte) (*Package, error) {
	if len(stream) > MaxStreamSize {
		return nil, errStreamTooLarge
	}
	var documents []manifest.Document
	for lines := 0; len(stream) > 0; {
		part := leadingDocuments(stream)
		found := manifest.Parse(StreamFile, part)
		if len(found.Problems) > 0 {
			problem := found.Problems[0]
			problem.Line += lines
			return nil, problem
		}
		for _, document := range found.Documents {
			document.Line += lines
			documents = append(documents, document)
		}
		if len(documents) > MaxObjects+1 {
			break
		}
		stream, lines = stream[len(part):], lines+bytes.Count(part, []byte("\n"))
	}
	return FromDocuments(documents)
}

var errStreamTooLarge = fmt.Errorf("%s is larger than %d MiB: split the package", StreamFile, MaxStreamSize>>20)

// leadingDocuments cuts a stream after the document that crosses half the size of a manifest: big providers exceed the whole.
func leadingDocuments(stream []byte) []byte {
	const least = manifest.MaxSize / 2
	if len(stream) > manifest.MaxSize {
		if end := bytes.Index(stream[least:], []byte("\n---\n")); end >= 0 {
			return stream[:least+end+1]
		}
	}
	return stream
}

// FromDocuments checks that documents make a package: one is the metadata, and the others are of kinds that it may hold.
func FromDocuments(documents []manifest.Document) (*Package, error) {
	if len(documents) > MaxObjects+1 {
		return nil, fmt.Errorf("the package has more than %d objects: split it", MaxObjects)
	}
	at := slices.IndexFunc(documents, isMeta)
	if at < 0 {
		return nil, fmt.Errorf("the package has no metadata: it needs one Provider, Configuration or Function of the group %s", metaGroup)
	}
	meta, err := parseMeta(documents[at].Object)
	if err != nil {
		return nil, manifest.Problem{Position: documents[at].Position, Err: err}
	}
	pkg := &Package{Meta: meta}
	seen := map[string]manifest.Position{}
	for i, document := range documents {
		if i == at {
			continue
		}
		err := meta.Kind.mayHold(document)
		key := document.Object.GroupVersionKind().GroupKind().String() + "/" + document.Object.GetName()
		if first, twice := seen[key]; twice && err == nil {
			err = fmt.Errorf("%s %s is also at %s: keep one", document.Object.GetKind(), document.Object.GetName(), first)
		}
		if err != nil {
			return nil, manifest.Problem{Position: document.Position, Err: err}
		}
		seen[key] = document.Position
		pkg.Objects = append(pkg.Objects, document.Object)
	}
	return pkg, nil
}

func isMeta(document manifest.Document) bool {
	return document.Object.GroupVersionKind().Group == metaGroup
}

func (k Kind) mayHold(document manifest.Document) error {
	object := document.Object
	switch {
	case isMeta(document):
		return errors.New("this is a second metadata object, and a package has exactly one")
	case !slices.Contains(contents[k], object.GroupVersionKind().GroupKind()):
		var allowed []string
		for _, kind := range contents[k] {
			allowed = append(allowed, kind.Kind)
		}
		return fmt.Errorf("a %s package cannot hold %s %s (%s), only these kinds: %s",
			k, object.GetKind(), object.GetName(), object.GetAPIVersion(), strings.Join(allowed, ", "))
	case object.GetName() == "":
		return fmt.Errorf("this %s has no metadata.name", object.GetKind())
	}
	return nil
}
