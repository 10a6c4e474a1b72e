// Package remote calls functions that run elsewhere, over the gRPC protocol that Crossplane's functions speak.
//
// Dial returns a Connection, which is a function.Function. A Pool shares one Connection for each name.
package remote

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/remote/wire"
)

const (
	// callTimeout includes the wait for a turn.
	callTimeout = 2 * time.Minute
	// maxCalls is how many calls one function is sent at once.
	maxCalls = 32
	maxReply = 16 << 20

	methodV1      = "/apiextensions.fn.proto.v1.FunctionRunnerService/RunFunction"
	methodV1beta1 = "/apiextensions.fn.proto.v1beta1.FunctionRunnerService/RunFunction"
)

var errNotEncodable = errors.New("the request holds text that is not UTF-8, which the protocol cannot carry; encode it as base64")

// A Connection is the way to one function. It connects when needed, and again whenever the function has been away.
type Connection struct {
	target Target
	grpc   *grpc.ClientConn
	turns  chan struct{}
	// beta says that the function last answered in v1beta1, which is then tried first.
	beta atomic.Bool
}

// Dial checks the target, and does not wait for it to answer.
func Dial(target Target) (*Connection, error) {
	address, err := target.hostAndPort()
	if err != nil {
		return nil, err
	}
	credentials, err := target.credentials()
	if err != nil {
		return nil, err
	}
	client, err := grpc.NewClient("dns:///"+address,
		grpc.WithTransportCredentials(credentials), grpc.WithNoProxy(), grpc.WithIdleTimeout(0),
		grpc.WithDisableServiceConfig(), grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReply)),
		// A function under development restarts all the time, and should be found again at once.
		grpc.WithConnectParams(grpc.ConnectParams{
			MinConnectTimeout: connectTimeout,
			Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 2 * time.Second},
		}))
	if err != nil {
		return nil, fmt.Errorf("endpoint %s: %w", target.Address, err)
	}
	return &Connection{target: target, grpc: client, turns: make(chan struct{}, maxCalls)}, nil
}

// Close ends the calls that are under way.
func (c *Connection) Close() {
	_ = c.grpc.Close() // It fails only if it is closed already.
}

// Compile implements function.Function. Only the function itself can judge an input, when it is run.
func (c *Connection) Compile(input function.Object) (function.Runner, error) {
	var e encoder
	encoded := e.object(input)
	return &runner{connection: c, input: encoded}, e.err
}

type runner struct {
	connection *Connection
	input      *structpb.Struct
}

func (r *runner) Run(ctx context.Context, request *function.Request) (*function.Response, error) {
	message, err := encodeRequest(request, r.input)
	if err != nil {
		return nil, err
	}
	reply := &wire.Response{}
	function.Slowly(ctx, func() { err = r.connection.call(ctx, message, reply) })
	if err != nil {
		return nil, r.connection.explain(err)
	}
	return decodeResponse(reply), nil
}

func (c *Connection) call(ctx context.Context, request *wire.Request, reply *wire.Response) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	select {
	case c.turns <- struct{}{}:
		defer func() { <-c.turns }()
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	}

	beta := c.beta.Load()
	err := c.grpc.Invoke(ctx, method(beta), request, reply)
	if status.Code(err) == codes.Unimplemented {
		if err = c.grpc.Invoke(ctx, method(!beta), request, reply); err == nil {
			c.beta.Store(!beta)
		}
	}
	return err
}

// Method returns the full name of the gRPC method that is tried first.
func (c *Connection) Method() string { return method(c.beta.Load()) }

func method(beta bool) string {
	if beta {
		return methodV1beta1
	}
	return methodV1
}
