package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A ledger remembers the large ConfigMaps that a plane has acknowledged.
type ledger struct {
	*testPlane
	tried  int
	stored map[string]string
}

func (l *ledger) add(t *testing.T) error {
	l.tried++
	name, mark := fmt.Sprint("large-", l.tried), rand.Text()
	_, err := l.typed.CoreV1().ConfigMaps("default").Create(t.Context(), &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"mark": mark}, BinaryData: map[string][]byte{"filling": make([]byte, 900<<10)},
	}, metav1.CreateOptions{})
	if err == nil {
		l.stored[name] = mark
	}
	return err
}

// addUntilRefused wants the status 507, with the parts in its message.
func (l *ledger) addUntilRefused(t *testing.T, parts ...string) {
	t.Helper()
	var err error
	for i := 0; err == nil && i < 200; i++ {
		err = l.add(t)
	}
	wantError(t, err, parts...)
	if status, _ := err.(apierrors.APIStatus); status == nil || status.Status().Code != http.StatusInsufficientStorage {
		t.Fatalf("got %#v", err)
	}
}

func (l *ledger) wantAll(t *testing.T) {
	t.Helper()
	for name, mark := range l.stored {
		stored, err := l.typed.CoreV1().ConfigMaps("default").Get(t.Context(), name, metav1.GetOptions{})
		if noError(t, err); stored.Data["mark"] != mark || len(stored.BinaryData["filling"]) != 900<<10 {
			t.Fatalf("%s is not what was acknowledged", name)
		}
	}
}

func (l *ledger) deleteAll(t *testing.T) {
	t.Helper()
	for name := range l.stored {
		l.delete(t, objectRef("v1", "ConfigMap", "default", name))
	}
	clear(l.stored)
}

const smallFile = "{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: %s}, spec: {forProvider: {content: hello}}}"

func TestAFullDatabaseRefusesClearlyAndRecovers(t *testing.T) {
	t.Parallel()
	l := &ledger{testPlane: startPlane(t, "--database-limit", "24Mi"), stored: map[string]string{}}
	file := l.waitCondition(t, l.apply(t, "", fmt.Sprintf(smallFile, "before"))[0], "Ready", "True")
	// History is dropped first, which makes a little room again.
	eventually(t, func() error {
		l.addUntilRefused(t, "reached its limit of 24 MiB", "--database-limit")
		return holdsAll(l.logs(), []string{"Writes are refused"})
	})
	l.kill()
	l.start(t)
	l.wantAll(t)
	l.addUntilRefused(t, "reached its limit")
	// Deleting it takes updates.
	l.delete(t, file)
	l.waitGone(t, file)

	l.deleteAll(t)
	eventually(t, func() error { return l.add(t) })
	l.waitCondition(t, l.apply(t, "", fmt.Sprintf(smallFile, "after"))[0], "Ready", "True")
}

func TestTheDatabaseShrinksByItself(t *testing.T) {
	t.Parallel()
	l := &ledger{testPlane: startPlane(t, "--compaction-interval", "1s"), stored: map[string]string{}}
	waitSize := func(within func(mebibytes int64) bool) {
		t.Helper()
		eventually(t, func() error {
			info, err := os.Stat(filepath.Join(l.dataDir, "etcd", "member", "snap", "db"))
			if err == nil && !within(info.Size()>>20) {
				err = fmt.Errorf("the database has %d MiB", info.Size()>>20)
			}
			return err
		})
	}
	for range 50 {
		noError(t, l.add(t))
	}
	waitSize(func(mebibytes int64) bool { return mebibytes >= 44 })
	l.deleteAll(t)
	noError(t, l.add(t))
	waitSize(func(mebibytes int64) bool { return mebibytes < 40 })
	l.waitCondition(t, l.apply(t, "", fmt.Sprintf(smallFile, "after"))[0], "Ready", "True")
	l.kill()
	l.start(t)
	l.wantAll(t)
}
