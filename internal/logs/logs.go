// Package logs builds the process's one logger, and routes the libraries' logs into it.
//
// New makes the logger. Capture then takes over klog and controller-runtime, whose routine messages show only when debugging.
package logs

import (
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/lmittmann/tint"
)

// A Format is a way to write log records. It can be used as a flag's value.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
)

// Set implements pflag.Value.
func (f *Format) Set(value string) error {
	if Format(value) != Text && Format(value) != JSON {
		return fmt.Errorf("use %s or %s", Text, JSON)
	}
	*f = Format(value)
	return nil
}

func (f *Format) String() string { return string(*f) }

// Type implements pflag.Value.
func (*Format) Type() string { return "format" }

// New returns a logger that writes one line a record.
func New(out io.Writer, format Format, debug bool) *slog.Logger {
	level := slog.LevelInfo
	if debug {
		level = slog.LevelDebug
	}
	if format == JSON {
		return slog.New(slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level}))
	}
	return slog.New(tint.NewTextHandler(out, &tint.Options{Level: level, TimeFormat: time.DateTime, NoColor: true}))
}
