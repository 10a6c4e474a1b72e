package cluster

import (
	"os/exec"
	"syscall"
)

// endWithTests kills the process if the tests end without cleaning up, as on a timeout.
func endWithTests(process *exec.Cmd) {
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
