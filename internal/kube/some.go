package kube

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// NameSome names the first few objects, for a message. It gives no count, so that the message seldom changes.
func NameSome(objects []*unstructured.Unstructured) string {
	const most = 3
	names := make([]string, min(len(objects), most))
	for i := range names {
		names[i] = RefOf(objects[i]).String()
	}
	if len(objects) > most {
		return strings.Join(names, ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
