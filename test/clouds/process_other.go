//go:build !linux

package clouds

import "os/exec"

// endWithTests does nothing here: only Linux can tie a process to its parent.
func endWithTests(*exec.Cmd) {}
