package etcd

import (
	"context"
	"fmt"
	"slices"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/monoplane/monoplane/internal/datadir"
)

// A Write is a kind of write. As room runs out they are refused in this order, so that changes that have begun
// can still be recorded, and objects deleted.
type Write int

// The kinds of write.
const (
	Create Write = iota
	Update
	Delete
)

// reserves has the free disk space that each kind of write needs. The least holds two files of the log.
var reserves = [...]int64{Create: 8 * logSegment, Update: 4 * logSegment, Delete: 2 * logSegment}

// Room returns an error, which says what to do, unless there is room for a write.
func (s *Server) Room(write Write) error {
	var used int64
	if running := s.backend.Load(); running != nil {
		used = (*running).SizeInUse()
	}
	return room(write, datadir.FreeBytes(s.folder), used, s.options.Limit)
}

// room gives no figure that changes, since its error ends up in conditions.
func room(write Write, free, used, limit int64) error {
	switch {
	case free < reserves[write]:
		return fmt.Errorf("the control plane's disk is full, so nothing was stored: make room until %s is free, and writes go on by themselves",
			datadir.Size(reserves[Create]))
	case write == Create && used >= limit, write == Update && used >= limit+limit/4:
		return fmt.Errorf("the control plane's database has reached its limit of %s, so nothing was stored: delete what is not needed, "+
			"or start it with a higher --database-limit", datadir.Size(limit))
	}
	return nil
}

func (s *Server) checkRoomToStart() error {
	needed := reserves[Delete]
	if Empty(s.folder) {
		needed = reserves[Create] + 3*logSegment
	}
	if free := datadir.FreeBytes(s.folder); free < needed {
		return fmt.Errorf("the disk that holds %s is full: it has %s free, and the database needs %s to start", s.folder, datadir.Size(free), datadir.Size(needed))
	}
	return nil
}

// guard keeps from etcd what it would have no room for. Only the API server knows a create from an update.
func (s *Server) guard(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	var err error
	switch request := request.(type) {
	case *etcdserverpb.TxnRequest:
		if slices.ContainsFunc(request.GetSuccess(), isPut) {
			err = s.Room(Update)
		} else {
			err = s.Room(Delete)
		}
	case *etcdserverpb.PutRequest, *etcdserverpb.LeaseGrantRequest:
		err = s.Room(Update)
	case *etcdserverpb.DeleteRangeRequest, *etcdserverpb.CompactionRequest:
		err = s.Room(Delete)
	}
	if err != nil {
		return nil, status.Error(codes.ResourceExhausted, err.Error())
	}
	return next(ctx, request)
}

func isPut(operation *etcdserverpb.RequestOp) bool { return operation.GetRequestPut() != nil }
