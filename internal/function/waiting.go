package function

import "context"

type slowlyKey struct{}

// WithSlowly gives the Runners called with the context a way to wait that holds up none of their caller's other work.
func WithSlowly(ctx context.Context, slowly func(work func())) context.Context {
	return context.WithValue(ctx, slowlyKey{}, slowly)
}

// Slowly runs work that mostly waits, such as a call over the network, in the way that the context has for that.
func Slowly(ctx context.Context, work func()) {
	if slowly, ok := ctx.Value(slowlyKey{}).(func(func())); ok {
		slowly(work)
		return
	}
	work()
}
