package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/go-logr/logr"
)

// newLogger returns a structured logger. Both formats quote what they print, so
// no object's text can forge a line or reach the terminal as an escape code.
func newLogger(out io.Writer, format string, verbosity int) (logr.Logger, error) {
	options := &slog.HandlerOptions{Level: slog.Level(-verbosity)}
	switch format {
	case "text":
		return logr.FromSlogHandler(uncancelled{slog.NewTextHandler(out, options)}), nil
	case "json":
		return logr.FromSlogHandler(uncancelled{slog.NewJSONHandler(out, options)}), nil
	}
	return logr.Logger{}, fmt.Errorf("--log-format %q is not known: use text or json", format)
}

// uncancelled drops the errors that client-go logs about requests which Brood
// itself has called off, as it does at each exit.
type uncancelled struct{ slog.Handler }

func (h uncancelled) Handle(ctx context.Context, record slog.Record) error {
	for attr := range record.Attrs {
		if err, ok := attr.Value.Any().(error); ok && record.Level >= slog.LevelError && errors.Is(err, context.Canceled) {
			return nil
		}
	}
	return h.Handler.Handle(ctx, record)
}

func (h uncancelled) WithAttrs(attrs []slog.Attr) slog.Handler {
	return uncancelled{h.Handler.WithAttrs(attrs)}
}
