package server

import (
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
)

func TestFoundingLeavesClashesToKubernetes(t *testing.T) {
	var f founding
	established := func(group, name, short string) bool {
		crd := &apiextensions.CustomResourceDefinition{Spec: apiextensions.CustomResourceDefinitionSpec{Group: group, Names: apiextensions.CustomResourceDefinitionNames{
			Plural: name + "s", Singular: name, Kind: "K" + name, ListKind: "K" + name + "List", ShortNames: []string{short},
		}}}
		f.establish(crd)
		return apiextensions.IsCRDConditionTrue(crd, apiextensions.Established)
	}
	if established("a.org", "kite", "k") {
		t.Error("established in a database that may hold other CRDs")
	}
	f.begin()
	if !established("a.org", "kite", "k") || !established("b.org", "kite", "k") {
		t.Error("not established, although the names are free")
	}
	if established("a.org", "key", "kite") {
		t.Error("established with a name that is taken")
	}
	if established("a.org", "key", "ky") {
		t.Error("established with names that Kubernetes may have given to another")
	}
}
