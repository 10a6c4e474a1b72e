package layer

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

type inventoried struct {
	// Name is not a string because JSON would mend one that is not UTF-8.
	Name []byte `json:"name"`
	Sum  uint32 `json:"sum"`
}

// WriteInventory records what a folder holds, for CheckInventory.
func WriteInventory(dir, file string) error {
	var inventory []inventoried
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		sum, err := checksum(path)
		inventory = append(inventory, inventoried{Name: []byte(path[len(dir):]), Sum: sum})
		return err
	})
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(inventory)
	if err != nil {
		return err
	}
	return os.WriteFile(file, encoded, 0o600)
}

// CheckInventory fails if anything that was recorded is missing or damaged. What was added does not count.
func CheckInventory(dir, file string) error {
	encoded, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var inventory []inventoried
	if err := json.Unmarshal(encoded, &inventory); err != nil {
		return err
	}
	for _, entry := range inventory {
		if sum, err := checksum(dir + string(entry.Name)); err != nil || sum != entry.Sum {
			return fmt.Errorf("%s is missing or damaged", entry.Name)
		}
	}
	return nil
}

func checksum(path string) (uint32, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return 0, err
	}
	if !info.Mode().IsRegular() {
		target, _ := os.Readlink(path) // A folder has none.
		return crc32.ChecksumIEEE([]byte(info.Mode().Type().String() + target)), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return sum.Sum32() ^ uint32(info.Mode()), err
}
