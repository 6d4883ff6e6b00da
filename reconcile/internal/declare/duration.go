package declare

import (
	"fmt"
	"time"

	"brood.dev/brood/reconcile/internal/expr"
)

const day = 24 * time.Hour

func parseEvery(s string) (time.Duration, error) {
	every, err := expr.ParseDuration(s)
	if err == nil && every < time.Second {
		return 0, fmt.Errorf("%.64q is too short: the limit is at least 1s", s)
	}
	return every, err
}

// checkLiteral checks a field early, unless it is absent or an expression gives it.
func checkLiteral[T any](field, s string, parse func(string) (T, error)) error {
	if isExpression(s) {
		return nil
	}
	return parseGiven(new(T), field, s, parse)
}

// parseGiven parses a rendered field, unless it is absent or empty.
func parseGiven[T any](into *T, field string, value any, parse func(string) (T, error)) (err error) {
	if value == nil || value == "" {
		return nil
	}
	if *into, err = parse(asText(value)); err != nil {
		return fmt.Errorf("%s: %w", field, err)
	}
	return nil
}
