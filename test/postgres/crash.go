package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"time"

	"github.com/monoplane/monoplane/test/faults"
)

// Crash is kill -9 for the server and its sessions. It returns once the server has recovered, on the same port.
// It must not run beside another Crash, or beside Stop.
func (s *Server) Crash(ctx context.Context) error {
	for {
		if err := s.kill(); err != nil {
			return err
		}
		earlier := len(s.Log())
		if err := s.launch(); err != nil {
			return err
		}
		// A server does not start while a process of the former one is left, or while its port is taken.
		for refused := false; !refused; time.Sleep(50 * time.Millisecond) {
			if _, err := s.query(ctx, s.Admin, "SELECT 1"); err == nil {
				return nil
			} else if ctx.Err() != nil {
				return fmt.Errorf("no answer after a crash: %w\n%s", err, s.Log()[earlier:])
			}
			said := s.Log()[earlier:]
			refused = strings.Contains(said, "is still in use") || strings.Contains(said, "could not create any TCP/IP sockets")
		}
	}
}

func (s *Server) kill() error {
	for _, postmaster := range faults.Children(s.process.Process.Pid) {
		// Stopped, it starts no more sessions, and the ids of those that it has stay theirs.
		_ = syscall.Kill(postmaster, syscall.SIGSTOP) // Any of these may have ended already.
		for _, session := range faults.Children(postmaster) {
			_ = syscall.Kill(session, syscall.SIGKILL)
		}
	}
	_, err := io.WriteString(s.lifeline, "KILL\n")
	return errors.Join(err, s.process.Wait())
}

// Try is [Server.SQL] for any login, and returns the error.
func (s *Server) Try(ctx context.Context, login Login, statements string) (string, error) {
	return s.query(ctx, login, statements)
}
