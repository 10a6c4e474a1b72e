package workspace

import "testing"

func TestAfterARestoreNothingIsAddedUntilTheAnnotationIsRemoved(t *testing.T) {
	const doubt = "the original plane may have made terraform_data.disk"
	w := newRig(t, "restored")
	w.r.Parameters.RestoredFrom = "Monday"
	w.expect(w.apply(), doubt+", terraform_data.late since")
	w.expect(workspaces{}.Rehearse(w.Context(), w.c, w.r, w.r), doubt)
	w.r.Parameters.RestoredFrom = ""
	w.expect(w.apply(), "")

	w.r.Parameters.RestoredFrom = "Tuesday"
	w.set("generation", "2")
	w.look()
	w.expect(w.apply("terraform_data.disk"), doubt)
	w.set("generation", "1")
	w.settled(1)
	w.set("generation", "2")
	w.expect(w.apply("terraform_data.disk"), doubt)
	w.r.Parameters.RestoredFrom = ""
	w.expect(w.apply("terraform_data.disk"), "")
	w.settled(2)
}
