// Package mysql starts real MySQL and MariaDB servers for tests.
//
// [Flavor.Get] returns a server on a free loopback port that all tests of a package share. It stops, and removes its
// files, when the test process ends, however it ends.
package mysql

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/monoplane/monoplane/test/ports"
)

// Host is the address that every server listens on.
const Host = "127.0.0.1"

// supervisor runs the server until its standard input closes, which the kernel sees to even after kill -9.
const supervisor = `
dir=$1; shift
"$@" >>"$dir/log" 2>&1 </dev/null &
server=$!
read -r _
kill -KILL $server 2>/dev/null
wait $server
rm -rf "$dir"
`

// A Flavor is one of the two products.
type Flavor struct {
	Name    string
	program string

	once   sync.Once
	server *Server
	err    error
}

// The flavors, by their names in scripts/install-tools.
var (
	MySQL   = &Flavor{Name: "mysql", program: "mysqld"}
	MariaDB = &Flavor{Name: "mariadb", program: "mariadbd"}
)

// A Server is running, with its binary log on.
type Server struct {
	Port int
	// User may do everything.
	User, Password string
	// Data is its data directory.
	Data string

	lifeline io.Closer
}

// Get starts the server at its first use. Without the program the test is skipped, or fails if CI=true.
func (f *Flavor) Get(t testing.TB) *Server {
	t.Helper()
	f.once.Do(func() { f.server, f.err = f.start() })
	if errors.Is(f.err, exec.ErrNotFound) && os.Getenv("CI") != "true" {
		t.Skipf("skipping %s: %v; `make test` installs it", t.Name(), f.err)
	} else if f.err != nil {
		t.Fatalf("starting %s: %v", f.Name, f.err)
	}
	return f.server
}

// find prefers the checkout's own copy of a program.
func (f *Flavor) find(program string) (string, error) {
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if path, err := exec.LookPath(filepath.Join(dir, ".tools", f.Name, "bin", program)); err == nil {
			return path, nil
		}
	}
	return exec.LookPath(program)
}

func (f *Flavor) start() (*Server, error) {
	program, err := f.find(f.program)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "monoplane-"+f.Name+"-")
	if err != nil {
		return nil, err
	}
	s := &Server{User: "admin", Password: rand.Text(), Data: filepath.Join(dir, "data")}
	// A server that starts deletes the temporary tables that it finds, so no two may share a folder for them.
	settings := []string{"--no-defaults", "--datadir=" + s.Data, "--tmpdir=" + dir, "--innodb-buffer-pool-size=32M", "--innodb-flush-log-at-trx-commit=0", "--skip-name-resolve"}
	if os.Geteuid() == 0 {
		settings = append(settings, "--user=root")
	}
	if err := f.initialise(program, settings); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if f == MySQL {
		settings = append(settings, "--mysqlx=OFF", "--performance-schema=OFF")
	}
	return s, s.run(dir, append([]string{program}, settings...))
}

func (f *Flavor) initialise(program string, settings []string) error {
	command := exec.Command(program, append(settings, "--initialize-insecure", "--innodb-flush-method=nosync")...)
	if f == MariaDB {
		install, err := f.find("mariadb-install-db")
		if err != nil {
			return err
		}
		command = exec.Command(install, append(settings, "--skip-test-db")...)
		// A package that was unpacked, and not installed, has to be told where its files are.
		base := filepath.Join(filepath.Dir(install), "..", "root", "usr")
		if _, err := os.Stat(base); err == nil {
			command.Args = append(command.Args, "--basedir="+base)
		}
	}
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}

func (s *Server) run(dir string, command []string) (err error) {
	if s.Port, err = ports.Reserve(); err != nil {
		return err
	}
	first := filepath.Join(dir, "first.sql")
	script := fmt.Appendf(nil, "CREATE USER %[1]s IDENTIFIED BY '%[2]s';\nGRANT ALL ON *.* TO %[1]s WITH GRANT OPTION;\n", s.User, s.Password)
	if err := os.WriteFile(first, script, 0o600); err != nil {
		return err
	}
	process := exec.Command("/bin/sh", append([]string{"-c", supervisor, "sh", dir}, command...)...)
	process.Args = append(process.Args, "--bind-address="+Host, "--port="+strconv.Itoa(s.Port), "--socket="+filepath.Join(dir, "socket"),
		"--init-file="+first, "--log-bin=binlog", "--sync-binlog=0", "--server-id=1")
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if s.lifeline, err = process.StdinPipe(); err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if _, err = s.As(s.User, s.Password, "SELECT 1"); err == nil {
			return nil
		}
	}
	log, _ := os.ReadFile(filepath.Join(dir, "log"))
	return fmt.Errorf("no answer: %w\n%s", errors.Join(err, s.lifeline.Close()), log)
}

// SQL runs statements as User, and returns the first column of the first one's rows, a line each.
func (s *Server) SQL(t testing.TB, statements string) string {
	t.Helper()
	output, err := s.As(s.User, s.Password, statements)
	if err != nil {
		t.Fatalf("%s: %v", statements, err)
	}
	return output
}

// As is SQL for any user.
func (s *Server) As(user, password, statements string) (string, error) {
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd = "tcp", net.JoinHostPort(Host, strconv.Itoa(s.Port)), user, password
	config.MultiStatements, config.Logger = true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return "", err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	rows, err := db.QueryContext(context.Background(), statements)
	if err != nil {
		return "", err
	}
	var lines []string
	for rows.Next() {
		var line string
		err = errors.Join(err, rows.Scan(&line))
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), errors.Join(err, rows.Err(), rows.Close())
}
