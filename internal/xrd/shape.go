package xrd

import (
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/monoplane/monoplane/api/crossplane"
)

// A Shape is a kind's schema, in the form that the API server prunes and defaults objects by.
type Shape struct{ structural *schema.Structural }

// NewShape reads the openAPIV3Schema of one version of a CRD.
func NewShape(openAPI map[string]any) (*Shape, error) {
	var versioned extv1.JSONSchemaProps
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(openAPI, &versioned); err != nil {
		return nil, fmt.Errorf("cannot read the schema: %w", err)
	}
	structural, err := structuralOf(&versioned)
	if err != nil {
		return nil, fmt.Errorf("cannot read the schema: %w", err)
	}
	// The status that stands for "not seen yet" has no place in what is rendered or planned.
	if status, found := structural.Properties["status"]; found {
		if fields, _ := status.Default.Object.(map[string]any); fields[crossplane.FieldObservedGeneration] != nil {
			status.Default.Object = nil
			structural.Properties["status"] = status
		}
	}
	return &Shape{structural: structural}, nil
}

func structuralOf(versioned *extv1.JSONSchemaProps) (*schema.Structural, error) {
	var internal apiextensions.JSONSchemaProps
	if err := extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(versioned, &internal, nil); err != nil {
		return nil, err
	}
	return schema.NewStructural(&internal)
}

// Structural returns the schema as the API server's validators take it.
func (s *Shape) Structural() *schema.Structural { return s.structural }

// Conform changes an object into what the API server would store, and returns the paths of the fields it dropped.
func (s *Shape) Conform(object map[string]any) (dropped []string) {
	dropped = pruning.PruneWithOptions(object, s.structural, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(object, s.structural)
	defaulting.Default(object, s.structural)
	return dropped
}
