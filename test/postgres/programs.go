package postgres

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

var errNotInstalled = errors.New("PostgreSQL is not in .tools/postgresql, on PATH or in /usr/lib/postgresql; `make test` installs it")

// nobody is the user that runs servers for root, whom PostgreSQL refuses.
const nobody = 65534

// programs is a folder with PostgreSQL's programs in it.
type programs struct{ dir string }

// findPrograms returns the first installation that the server's user can run.
func findPrograms() (programs, error) {
	for _, dir := range candidates() {
		found := programs{dir}
		if found.command(found.path("initdb"), "--version").Run() == nil {
			return found, nil
		}
	}
	return programs{}, errNotInstalled
}

// candidates lists where to look. MONOPLANE_TEST_POSTGRES names the one folder to use, to try another version.
func candidates() []string {
	if dir := os.Getenv("MONOPLANE_TEST_POSTGRES"); dir != "" {
		return []string{dir}
	}
	var dirs []string
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			dirs = append(dirs, filepath.Join(dir, ".tools", "postgresql", "bin"))
			break
		}
	}
	if initdb, err := exec.LookPath("initdb"); err == nil {
		dirs = append(dirs, filepath.Dir(initdb))
	}
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	slices.Reverse(debian)
	return append(dirs, debian...)
}

func (p programs) path(name string) string { return filepath.Join(p.dir, name) }

// command runs as the server's user, in a process group of its own so that Ctrl-C leaves the cleaning up to run.
func (programs) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

// own hands a file to the server's user.
func (programs) own(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}

// Programs returns the folder that holds the server's psql.
func (s *Server) Programs() string { return s.programs.dir }
