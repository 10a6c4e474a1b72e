package tether

import (
	"os/exec"
	"syscall"
)

// ToTests kills the process if the tests end without cleaning up, as on a timeout.
func ToTests(process *exec.Cmd) {
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
