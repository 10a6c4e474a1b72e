package crashpoint

import "testing"

func TestAPointCostsNothingInANormalRun(t *testing.T) {
	if allocations := testing.AllocsPerRun(100, func() { Reach(Annotated); ReachIn("Create", Called) }); allocations != 0 {
		t.Errorf("a point allocates %v times", allocations)
	}
}
