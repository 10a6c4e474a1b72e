package up

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// memoryLimit returns how many bytes Linux lets the process have, and zero where that is not known.
func memoryLimit(root fs.FS) float64 {
	var limit float64
	read := func(file, format string) (number float64, found bool) {
		text, _ := fs.ReadFile(root, file) // A file that is missing sets no limit.
		_, err := fmt.Sscanf(string(text), format, &number)
		return number, err == nil
	}
	if kibibytes, found := read("proc/meminfo", "MemTotal: %f"); found {
		limit = 1024 * kibibytes
	}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(line, ":")
		file := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controller]
		// Each group above the process's own limits it too, and a container sees only the top.
		for above := path.Join("/", group, "below"); file != "" && above != "/"; {
			above = path.Dir(above)
			if bytes, found := read(path.Join("sys/fs/cgroup", controller, above, file), "%f"); found {
				limit = min(limit, bytes)
			}
		}
	}
	return limit
}
