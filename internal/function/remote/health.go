package remote

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

const connectTimeout = 10 * time.Second

// Reachable says why the function cannot be reached, if it cannot. It does not run the function.
func (c *Connection) Reachable(ctx context.Context) error {
	if c.grpc.GetState() == connectivity.Ready {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*connectTimeout)
	defer cancel()
	// Only a call reveals the cause. Few functions serve this one, but to say so is to answer.
	_, err := grpc_health_v1.NewHealthClient(c.grpc).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	if status.Code(err) == codes.Unavailable || status.Code(err) == codes.Canceled || err != nil && c.grpc.GetState() != connectivity.Ready {
		return c.explain(err)
	}
	return nil
}

// watch calls changed at once, and then whenever the function is found or lost, until the connection is closed.
func (c *Connection) watch(changed func()) {
	changed()
	for state := c.grpc.GetState(); state != connectivity.Shutdown; {
		c.grpc.WaitForStateChange(context.Background(), state)
		before := state
		if state = c.grpc.GetState(); before == connectivity.Ready || state == connectivity.Ready {
			changed()
		}
	}
}
