package logs

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// routine lists parts of the errors that libraries report when nothing is wrong: a client hung up, a kind was removed,
// or a write lost a race and is being tried again.
var routine = []string{
	"context canceled",
	"client disconnected",
	"http: Handler timeout",
	"the server could not find the requested resource",
	"the object has been modified",
	`"crossplane-leader-election-core" already exists`,
	"Unable to sync caches", // This and the next two: a new kind cut short the wait for the one before.
	"waiting for dependency graph builder sync",
	"waiting for quota monitor sync",
	"missing term information",   // etcd, on its first start.
	"The manifest file is empty", // The API server, given no list of metric labels.
}

// Libraries is the way into the log for other people's code. Their errors become warnings, and the rest debug records.
type Libraries struct {
	logger *slog.Logger
	hushed *atomic.Bool
}

// Capture routes klog, controller-runtime and the standard library's default loggers to the logger.
func Capture(logger *slog.Logger) Libraries {
	hushed := &atomic.Bool{}
	handler := demoting{next: logger.Handler(), hushed: hushed}
	slog.SetDefault(logger)
	klog.SetLoggerWithOptions(logr.FromSlogHandler(handler), klog.ContextualLogger(true))
	ctrllog.SetLogger(logr.FromSlogHandler(handler))
	// The standard log package, through which net/http reports every failed handshake.
	slog.SetLogLoggerLevel(slog.LevelDebug)
	return Libraries{logger: slog.New(handler), hushed: hushed}
}

// Logger is for libraries that are handed a logger.
func (l Libraries) Logger() *slog.Logger { return l.logger }

// Hush turns errors too into debug records, because a shutdown makes libraries report many.
func (l Libraries) Hush() { l.hushed.Store(true) }

type demoting struct {
	next   slog.Handler
	hushed *atomic.Bool
}

func (d demoting) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelError || level >= slog.LevelInfo && d.next.Enabled(ctx, slog.LevelDebug)
}

func (d demoting) Handle(ctx context.Context, record slog.Record) error {
	if record.Level >= slog.LevelError && !d.hushed.Load() && !isRoutine(record) {
		record.Level = slog.LevelWarn
	} else {
		record.Level = slog.LevelDebug
	}
	if !d.next.Enabled(ctx, record.Level) {
		return nil
	}
	record.Message = strings.TrimSpace(record.Message)
	return d.next.Handle(ctx, record)
}

func (d demoting) WithAttrs(attrs []slog.Attr) slog.Handler {
	return demoting{next: d.next.WithAttrs(attrs), hushed: d.hushed}
}

func (d demoting) WithGroup(name string) slog.Handler {
	return demoting{next: d.next.WithGroup(name), hushed: d.hushed}
}

func isRoutine(record slog.Record) bool {
	text := record.Message
	for attr := range record.Attrs {
		if attr.Key == "err" || attr.Key == "error" {
			text += " " + attr.Value.String()
		}
	}
	return slices.ContainsFunc(routine, func(part string) bool { return strings.Contains(text, part) })
}
