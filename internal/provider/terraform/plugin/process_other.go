//go:build !linux

package plugin

import (
	"os/exec"
	"strconv"
	"syscall"
)

// processAttributes gives a plugin its own process group, so that Ctrl-C does not cut a create short.
func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// watch leaves a shell reading a pipe from this process, to end the plugin when the pipe closes.
func watch(pid int) (unwatch func(), err error) {
	watcher := exec.Command("/bin/sh", "-c", `read -r _; kill -s KILL -- "-$0"`, strconv.Itoa(pid))
	watcher.SysProcAttr = processAttributes()
	if _, err = watcher.StdinPipe(); err == nil {
		err = watcher.Start()
	}
	if err != nil {
		return func() {}, err
	}
	return func() { _, _ = watcher.Process.Kill(), watcher.Wait() }, nil
}
