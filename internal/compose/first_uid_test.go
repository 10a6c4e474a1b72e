package compose

import (
	"testing"

	"github.com/monoplane/monoplane/internal/function"
)

const formerUID = "0d9b7a52-6f0e-4c57-9d0b-3f6a1c2e4b11"

func TestFunctionsSeeTheFirstUID(t *testing.T) {
	for kept, want := range map[string]string{
		"App/team/shop/" + formerUID: formerUID, "App/team/original/" + formerUID: "present", "App/team/shop/production": "present", "": "present",
	} {
		composite := parse(t, "{kind: App, metadata: {namespace: team, name: shop, uid: present, annotations: {"+AnnotationFirstUID+": '"+kept+"'}}}")
		KeepFirstUID(composite)
		if got := function.Field[string](asFirstSeen(composite), "metadata", "uid"); got != want || composite.GetUID() != "present" {
			t.Errorf("with %q, functions see %s and the object has %s", kept, got, composite.GetUID())
		}
	}
}

func TestAChildRefersToThePresentUIDAndIsNamedAfterTheFirst(t *testing.T) {
	composite := parse(t, "{kind: App, metadata: {name: shop, uid: present, annotations: {"+AnnotationFirstUID+": App//shop/"+formerUID+"}}}")
	child := parse(t, "{metadata: {name: "+formerUID+", labels: {uid: "+formerUID+"}, ownerReferences: [{kind: App, name: shop, uid: "+formerUID+"}]}}")
	referToPresentUID(child.Object, composite)
	if child.GetOwnerReferences()[0].UID != "present" || child.GetName() != formerUID || child.GetLabels()["uid"] != formerUID {
		t.Errorf("got %v", child.Object)
	}
}
