package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// smallDisk returns a folder on a file system of its own. That is mounted in a user namespace, and reached through /proc.
func smallDisk(t *testing.T, mebibytes int) string {
	t.Helper()
	mountPoint := t.TempDir()
	holder := exec.CommandContext(t.Context(), "sh", "-ec", `mount -t tmpfs -o "size=$1m" small "$2"; echo mounted; exec cat`, "sh", fmt.Sprint(mebibytes), mountPoint)
	holder.SysProcAttr = &syscall.SysProcAttr{
		Pdeathsig: syscall.SIGKILL, Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	holder.Stderr = t.Output()
	_, err := holder.StdinPipe()
	noError(t, err)
	output, err := holder.StdoutPipe()
	noError(t, err)
	noError(t, holder.Start())
	t.Cleanup(func() { _ = holder.Wait() }) // The test's context has ended it.
	_, err = bufio.NewReader(output).ReadString('\n')
	noError(t, err)
	return filepath.Join("/proc", fmt.Sprint(holder.Process.Pid), "root", mountPoint)
}

// fillDisk writes to a file until the disk has not a byte free.
func fillDisk(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
	if errors.Is(err, syscall.ENOSPC) {
		err = nil
	}
	return errors.Join(err, file.Close())
}

func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t, 240)
	other := filepath.Join(disk, "somebody else's")
	l := &ledger{testPlane: newPlane(t), stored: map[string]string{}}
	l.dataDir = filepath.Join(disk, "plane")
	noError(t, os.WriteFile(other, make([]byte, 50<<20), 0o600))
	l.start(t)
	file := l.waitCondition(t, l.apply(t, "", fmt.Sprintf(smallFile, "before"))[0], "Ready", "True")

	t.Log("The plane fills it")
	l.addUntilRefused(t, "disk is full", "128 MiB is free")
	l.waitLog(t, "Writes are refused")
	l.patch(t, file, "spec: {forProvider: {content: changed}}")
	l.settledWrites(t)

	t.Log("Something else takes the last byte")
	noError(t, fillDisk(other))
	_, err := l.tryPatch(t, file, "spec: {forProvider: {content: lost}}")
	wantError(t, err, "disk is full")
	wantError(t, l.tryDelete(t, file, "Background"), "disk is full")
	l.wantAll(t)

	t.Log("There is room again")
	noError(t, os.Remove(other))
	l.waitLog(t, "There is room again")
	noError(t, l.add(t))
	l.waitCondition(t, l.apply(t, "", fmt.Sprintf(smallFile, "after"))[0], "Ready", "True")

	t.Log("It fills in the middle of writes, which may end the plane")
	filled := make(chan error)
	go func() { filled <- fillDisk(other) }()
	for l.add(t) == nil {
		continue
	}
	noError(t, <-filled)
	l.kill()
	noError(t, fillDisk(other))
	earlier := len(l.logs())
	wantError(t, l.tryStart(), "ended while starting")
	if text := l.logs()[earlier:]; holdsAll(text, []string{"is full"}) != nil {
		wantText(t, text, "no space left on device")
	}

	noError(t, os.Remove(other))
	l.start(t)
	l.wantAll(t)
	l.waitField(t, file, "changed", "spec", "forProvider", "content")
	l.deleteAll(t)
	eventually(t, func() error { return l.add(t) })
}
