package faults

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Children returns the ids of the processes that one has started. It finds them only on Linux.
func Children(parent int) (children []int) {
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		pid, err := strconv.Atoi(process.Name())
		if err != nil {
			continue
		}
		if status, _ := os.ReadFile("/proc/" + process.Name() + "/status"); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", parent)) {
			children = append(children, pid)
		}
	}
	return children
}
