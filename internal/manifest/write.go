package manifest

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// Format returns objects as a YAML stream, with their keys in order and --- before each.
func Format(objects []*unstructured.Unstructured) (string, error) {
	var text strings.Builder
	for _, object := range objects {
		encoded, err := yaml.Marshal(object.Object)
		if err != nil {
			return "", fmt.Errorf("cannot write %s %s as YAML: %w", object.GetKind(), object.GetName(), err)
		}
		text.WriteString("---\n")
		text.Write(encoded)
	}
	return text.String(), nil
}
