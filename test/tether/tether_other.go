//go:build !linux

package tether

import "os/exec"

// ToTests does nothing here: only Linux can tie a process to its parent.
func ToTests(*exec.Cmd) {}
