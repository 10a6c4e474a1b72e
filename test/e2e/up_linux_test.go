package e2e

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestUpListensOnOneLoopbackPort(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	process := filepath.Join("/proc", strconv.Itoa(p.process.Process.Pid))
	descriptors, err := filepath.Glob(filepath.Join(process, "fd", "*"))
	noError(t, err)
	open := map[string]bool{}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor) // It may have been closed since.
		open[target] = true
	}
	var listening []string
	for _, table := range []string{"tcp", "tcp6"} {
		text, _ := os.ReadFile(filepath.Join(process, "net", table)) // There may be no IPv6.
		for line := range strings.Lines(string(text)) {
			const address, state, inode, listen = 1, 3, 9, "0A"
			if fields := strings.Fields(line); fields[state] == listen && open["socket:["+fields[inode]+"]"] {
				listening = append(listening, fields[address])
			}
		}
	}
	address, err := url.Parse(p.config.Host)
	noError(t, err)
	port, err := strconv.Atoi(address.Port())
	noError(t, err)
	if want := []string{fmt.Sprintf("0100007F:%04X", port)}; !slices.Equal(listening, want) {
		t.Errorf("the plane listens on %v, want %v", listening, want)
	}
}
