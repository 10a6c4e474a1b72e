package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/monoplane/monoplane/api/crossplane"
)

var (
	notInNames = regexp.MustCompile(`[^a-z0-9]+`)
	modules    = regexp.MustCompile(`(^|\.)module\.`)
)

// name names each item after its address or id. Those of one kind that would get the same name all get a suffix, so
// that no name depends on their order.
func name(items []*item) {
	sources := map[string]map[string]bool{}
	key := func(it *item) string { return it.listed.Kind + " " + it.name }
	for _, it := range items {
		words := it.Source
		if it.entry != nil {
			words = modules.ReplaceAllString(strings.Replace("."+words, "."+it.entry.Type+".", ".", 1), ".")
		}
		it.name = strings.Trim(notInNames.ReplaceAllString(strings.ToLower(words), "-"), "-")
		if it.name == "" || len(it.name) > validation.DNS1123LabelMaxLength {
			it.name = suffixed(it.name, it.Source)
		}
		if sources[key(it)] == nil {
			sources[key(it)] = map[string]bool{}
		}
		sources[key(it)][it.Source] = true
	}
	for _, it := range items {
		if len(sources[key(it)]) > 1 {
			it.name = suffixed(it.name, it.Source)
		}
	}
}

func suffixed(name, distinction string) string {
	suffix := fmt.Sprintf("-%.4x", sha256.Sum256([]byte(distinction)))
	return cmp.Or(strings.TrimRight(name[:min(len(name), validation.DNS1123LabelMaxLength-len(suffix))], "-"), "imported") + suffix
}

// avoidOthers keeps the manifest from overwriting an object that stands for another resource, as from another state.
func (r *run) avoidOthers(ctx context.Context, it *item, asked request) error {
	asked.Deleting = true // The object's Secrets are not read.
	wanted, err := it.kind.Handler.Identity(asked)
	if err != nil {
		return err
	}
	for _, name := range []string{it.name, suffixed(it.name, r.configOf(it)+wanted)} {
		other, err := r.objects(it).Get(ctx, name, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
		if err == nil {
			asked.ExternalName, asked.Parameters = other.GetAnnotations()[crossplane.AnnotationExternalName], parametersOf(other)
			if identity, _ := it.kind.Handler.Identity(asked); identity != wanted || !r.hasConfig(it, other) {
				continue
			}
			it.Notes = append(it.Notes, "an object of this name stands for it already, and applying would overwrite that")
		}
		it.name = name
		return nil
	}
	return fmt.Errorf("%s %s exists, and stands for another resource: rename it in the state", it.kind.Kind, it.name)
}
