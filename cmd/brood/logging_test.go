package main

import (
	"context"
	"fmt"
	"strings"
	"testing"
)

func TestCancelledRequestsAreNotLoggedAsErrors(t *testing.T) {
	for _, format := range []string{"text", "json"} {
		var out strings.Builder
		logger, err := newLogger(&out, format, 0)
		if err != nil {
			t.Fatal(err)
		}
		logger = logger.WithValues("kind", "Pod")
		logger.Error(fmt.Errorf("reading: %w", context.Canceled), "called off")
		logger.Error(context.DeadlineExceeded, "timed out")
		if log := out.String(); strings.Contains(log, "called off") || !strings.Contains(log, "timed out") {
			t.Errorf("%s: the log is %s", format, log)
		}
	}
}
