package e2e

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestUpDeletesTheCRDsOfUnusedKinds(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	var crds []*unstructured.Unstructured
	for i := range 12 {
		crds = append(crds, p.waitCondition(t, p.apply(t, "", plainCRD(fmt.Sprint("unused", i)))[0], "Established", "True"))
	}
	for _, crd := range crds {
		p.delete(t, crd)
	}
	for _, crd := range crds {
		p.waitGone(t, crd)
		if strings.Contains(p.logs(), crd.GetName()+" failed with") {
			t.Errorf("the first attempt to delete %s failed", crd.GetName())
		}
	}
}
