package seed

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Rank is lower for what other objects are made from, so that a claim finds its Composition and Secrets in place.
func Rank(object *unstructured.Unstructured) int {
	switch kind := object.GroupVersionKind(); {
	case kind.Group == "" && kind.Kind == "Namespace", Defines(object):
		return 0
	case kind.Group == "", strings.HasSuffix(kind.Group, ".k8s.io"), strings.HasSuffix(kind.Kind, "ProviderConfig"),
		kind.Group == "apiextensions.crossplane.io", kind.Group == "pkg.crossplane.io", kind.Group == "pkg.monoplane.dev":
		return 1
	}
	return 2
}

// DescribesPackage reports whether an object is a package's crossplane.yaml, which is not for a plane.
func DescribesPackage(object *unstructured.Unstructured) bool {
	return object.GroupVersionKind().Group == "meta.pkg.crossplane.io"
}

// Defines reports whether an object is an XRD or a CRD.
func Defines(object *unstructured.Unstructured) bool {
	return object.GetKind() == "CustomResourceDefinition" || object.GetKind() == "CompositeResourceDefinition"
}

// definedBy returns the kinds that an XRD or a CRD adds.
func definedBy(object *unstructured.Unstructured) (kinds []schema.GroupKind) {
	group, _, _ := unstructured.NestedString(object.Object, "spec", "group")
	for _, names := range []string{"names", "claimNames"} {
		if kind, _, _ := unstructured.NestedString(object.Object, "spec", names, "kind"); kind != "" && Defines(object) {
			kinds = append(kinds, schema.GroupKind{Group: group, Kind: kind})
		}
	}
	return kinds
}

// Place gives a manifest the namespace that its kind calls for.
func Place(object *unstructured.Unstructured, namespaced bool, fallback string) {
	if namespaced {
		object.SetNamespace(cmp.Or(object.GetNamespace(), fallback, metav1.NamespaceDefault))
	} else {
		object.SetNamespace("")
	}
}

// Normalise puts a manifest in the form in which it is stored, so that the two can be compared.
func Normalise(object *unstructured.Unstructured) error {
	if object.GetUID() != "" {
		// The owners of a saved object have other UIDs by now, so the garbage collector would delete it.
		unstructured.RemoveNestedField(object.Object, "metadata", "ownerReferences")
	}
	// What `kubectl get -o yaml` adds would be refused, or read as a precondition.
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	if object.GroupVersionKind() != corev1.SchemeGroupVersion.WithKind("Secret") {
		return nil
	}
	// The API server's own message would quote the value.
	data, dataErr := textValues(object, "data")
	plain, plainErr := textValues(object, "stringData")
	if err := cmp.Or(dataErr, plainErr); err != nil || len(plain) == 0 {
		return err
	}
	// A key of stringData would also outlive its removal from the manifest, as the API server stores it in data.
	for key, text := range plain {
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	delete(object.Object, "stringData")
	delete(object.Object, "data")
	return unstructured.SetNestedStringMap(object.Object, data, "data")
}

func textValues(secret *unstructured.Unstructured, field string) (map[string]string, error) {
	values, ok := secret.Object[field].(map[string]any)
	if !ok && secret.Object[field] != nil {
		return nil, fmt.Errorf("%s is not a map of keys to values", field)
	}
	texts := map[string]string{}
	for key, value := range values {
		if texts[key], ok = value.(string); !ok && value != nil {
			return nil, fmt.Errorf("%s.%s is not text: put it in quotes", field, key)
		}
	}
	return texts, nil
}
