package etcd

import (
	"context"
	"log/slog"
	"os"
	"slices"
	_ "unsafe" // For go:linkname.

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	_ "k8s.io/apiserver/pkg/storage/storagebackend/factory" // Holds clientLogger.
)

// clientLogger is the logger of the API server's etcd clients. It writes to standard error, and has no setter.
//
//go:linkname clientLogger k8s.io/apiserver/pkg/storage/storagebackend/factory.etcd3ClientLogger
var clientLogger *zap.Logger

// captureLogs sends the logs of etcd's clients to the logger, and returns a zap logger that does the same.
// Own is told why, if etcd ends the process.
func captureLogs(logger, own *slog.Logger) *zap.Logger {
	clientLogger = zap.New(slogCore{logger: logger.With("logger", "etcd-client")})
	exit := zap.WithFatalHook(lastWords{own})
	return zap.New(slogCore{logger: logger.With("logger", "etcd")}, exit)
}

type lastWords struct{ logger *slog.Logger }

func (l lastWords) OnWrite(entry *zapcore.CheckedEntry, fields []zapcore.Field) {
	encoder := zapcore.NewMapObjectEncoder()
	for _, field := range fields {
		field.AddTo(encoder)
	}
	l.logger.Error("The database cannot go on. What it acknowledged is on disk: make room there, or mend the disk, and start again",
		"cause", entry.Message, "err", encoder.Fields["error"])
	os.Exit(1)
}

type slogCore struct {
	logger *slog.Logger
	fields []zapcore.Field
}

func slogLevel(level zapcore.Level) slog.Level {
	// Both count from Info at zero, slog in steps of four.
	return slog.Level(4 * int(min(level, zapcore.ErrorLevel)))
}

func (c slogCore) Enabled(level zapcore.Level) bool {
	return c.logger.Enabled(context.Background(), slogLevel(level))
}

func (c slogCore) With(fields []zapcore.Field) zapcore.Core {
	return slogCore{logger: c.logger, fields: slices.Concat(c.fields, fields)}
}

func (c slogCore) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if !c.Enabled(entry.Level) {
		return checked
	}
	return checked.AddCore(entry, c)
}

func (c slogCore) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	encoder := zapcore.NewMapObjectEncoder()
	for _, field := range slices.Concat(c.fields, fields) {
		field.AddTo(encoder)
	}
	attrs := make([]slog.Attr, 0, len(encoder.Fields))
	for key, value := range encoder.Fields {
		attrs = append(attrs, slog.Any(key, value))
	}
	c.logger.LogAttrs(context.Background(), slogLevel(entry.Level), entry.Message, attrs...)
	return nil
}

func (slogCore) Sync() error { return nil }
