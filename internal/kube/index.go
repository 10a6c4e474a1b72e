package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// An Index finds objects by values derived from them. Declare one as a package variable: it is identified by its
// address, and built for a kind when first used.
type Index struct {
	// Values must be quick, and may neither change the object nor use a Client.
	Values func(object *unstructured.Unstructured) []string
}

// ByController files an object under the UID of the object that controls it.
var ByController = &Index{Values: func(object *unstructured.Unstructured) []string {
	if controller := metav1.GetControllerOfNoCopy(object); controller != nil {
		return []string{string(controller.UID)}
	}
	return nil
}}

var (
	everything = &Index{Values: func(*unstructured.Unstructured) []string { return []string{""} }}

	byLabel = &Index{Values: func(object *unstructured.Unstructured) []string {
		labels := labelsOf(object)
		values := make([]string, 0, len(labels))
		for key, value := range labels {
			values = append(values, fmt.Sprint(key, "=", value))
		}
		return values
	}}
)

// indexed is the content of one Index in one store.
type indexed map[string]map[objectKey]struct{}

// move files an object under its new values, and returns those and the old ones.
func (x indexed) move(index *Index, key objectKey, before, after *unstructured.Unstructured) []string {
	var old, current []string
	if before != nil {
		old = index.Values(before)
	}
	if after != nil {
		current = index.Values(after)
	}
	for _, value := range current {
		if x[value] == nil {
			x[value] = map[objectKey]struct{}{}
		}
		x[value][key] = struct{}{}
	}
	affected := slices.Clip(current)
	for _, value := range old {
		if slices.Contains(current, value) {
			continue
		}
		affected = append(affected, value)
		if delete(x[value], key); len(x[value]) == 0 {
			delete(x, value)
		}
	}
	return affected
}

// readIndex calls read with the store locked, having built the index if this is its first use.
func (s *store) readIndex(index *Index, read func(indexed)) {
	s.mu.RLock()
	if values, built := s.indexes[index]; built {
		defer s.mu.RUnlock()
		read(values)
		return
	}
	s.mu.RUnlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.indexes[index] == nil {
		values := indexed{}
		for key, entry := range s.entries {
			values.move(index, key, nil, entry.present())
		}
		s.indexes[index] = values
	}
	read(s.indexes[index])
}

// lookUp sorts by namespace and name.
func (s *store) lookUp(index *Index, value, namespace string) []*unstructured.Unstructured {
	// Reading the names from the objects would take most of the time.
	type keyed struct {
		objectKey
		object *unstructured.Unstructured
	}
	var found []keyed
	s.readIndex(index, func(values indexed) {
		for key := range values[value] {
			if namespace == "" || key.namespace == namespace {
				found = append(found, keyed{key, s.entries[key].object})
			}
		}
	})
	slices.SortFunc(found, func(a, b keyed) int {
		return cmp.Or(strings.Compare(a.namespace, b.namespace), strings.Compare(a.name, b.name))
	})
	var objects []*unstructured.Unstructured
	for _, item := range found {
		objects = append(objects, item.object)
	}
	return objects
}

// rarestLabel picks the label that narrows a list the most, and so wakes its reader the least.
func (s *store) rarestLabel(labels map[string]string) string {
	var rarest string
	s.readIndex(byLabel, func(values indexed) {
		for key, value := range labels {
			if label := key + "=" + value; rarest == "" || len(values[label]) < len(values[rarest]) {
				rarest = label
			}
		}
	})
	return rarest
}
