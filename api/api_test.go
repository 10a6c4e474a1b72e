package api_test

import (
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"

	"github.com/monoplane/monoplane/api"
)

func TestTheAPIServerAcceptsEveryCRD(t *testing.T) {
	crds, err := api.CRDs()
	if err != nil || len(crds) == 0 {
		t.Fatalf("got %d CRDs and error %v", len(crds), err)
	}
	for _, crd := range crds {
		extv1.SetObjectDefaults_CustomResourceDefinition(crd)
		var internal apiextensions.CustomResourceDefinition
		if err := extv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(crd, &internal, nil); err != nil {
			t.Fatal(err)
		}
		for _, problem := range validation.ValidateCustomResourceDefinition(t.Context(), &internal) {
			t.Errorf("%s: %s: %s", crd.Name, problem.Field, problem.Detail)
		}
	}
}
