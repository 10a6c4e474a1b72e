package plugin

import "syscall"

// processAttributes gives a plugin its own process group, so that Ctrl-C does not cut a create short.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// watch has nothing to do, since the kernel ends the plugin with its parent.
func watch(int) (unwatch func(), err error) { return func() {}, nil }
