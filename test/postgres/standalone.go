package postgres

import "context"

// Run starts a server for a program that is not a test. The caller stops it.
func Run() (*Server, error) { return start(false) }

// Query is [Server.SQL] for a program that is not a test.
func (s *Server) Query(ctx context.Context, statements string) (string, error) {
	return s.query(ctx, s.Admin, statements)
}
