package kube

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestAShareWaitsOnlyForItsOwnWritesAndNotForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := lines{byShare: map[Share]*line{}}
		var leaves []func()
		enter := func(tenant string, want time.Duration) {
			t.Helper()
			began := time.Now()
			leave, err := l.enter(t.Context(), Share{Tenant: tenant})
			if leaves = append(leaves, leave); err != nil || time.Since(began) != want {
				t.Fatalf("write %d waited %v, want %v: %v", len(leaves), time.Since(began), want, err)
			}
		}
		for range writesAlone {
			enter("a", 0)
		}
		leaves[0]()
		enter("a", 0)
		for range writesInCompany {
			enter("b", 0)
		}
		leaves[1]()
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := l.enter(ended, Share{Tenant: "a"}); err == nil {
			t.Error("a write went ahead, though another share is writing too")
		}
		enter("a", slowWrite)
		synctest.Wait()
		for _, leave := range leaves {
			leave()
		}
		if len(l.byShare) > 0 {
			t.Errorf("lines are left: %v", l.byShare)
		}
	})
}
