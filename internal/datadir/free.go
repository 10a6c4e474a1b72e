package datadir

import (
	"fmt"
	"math"
	"syscall"
)

// FreeBytes returns the room on the disk that holds a path. A disk that does not tell is taken to have any amount.
func FreeBytes(path string) int64 {
	var disk syscall.Statfs_t
	if syscall.Statfs(path, &disk) != nil || disk.Blocks == 0 {
		return math.MaxInt64
	}
	return int64(min(disk.Bavail, math.MaxInt64/uint64(max(disk.Bsize, 1))) * uint64(disk.Bsize))
}

// Size writes a number of bytes for people.
func Size(bytes int64) string {
	if bytes >= 10<<30 || bytes >= 1<<30 && bytes%(1<<30) == 0 {
		return fmt.Sprintf("%d GiB", bytes>>30)
	}
	return fmt.Sprintf("%d MiB", bytes>>20)
}
