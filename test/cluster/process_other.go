//go:build !linux

package cluster

import "os/exec"

func endWithTests(*exec.Cmd) {}
