package reconcile

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOperatorOwnsOnlyTheFieldsOfItsStatusType(t *testing.T) {
	type status struct {
		State string `json:"state"`
		Error string `json:"error,omitempty"`
	}
	observed := map[string]any{"state": int64(1), "error": "old", "theirs": true}
	got, err := overlay(observed, status{State: "ok"})
	if diff := cmp.Diff(map[string]any{"state": "ok", "theirs": true}, got); diff != "" || err != nil {
		t.Errorf("a struct: %v (-want +got):\n%s", err, diff)
	}
	got, err = overlay(observed, map[string]any{"state": "ok"})
	if diff := cmp.Diff(map[string]any{"state": "ok"}, got); diff != "" || err != nil {
		t.Errorf("a map: %v (-want +got):\n%s", err, diff)
	}
	if _, err := overlay(observed, "text"); err == nil {
		t.Error("a string passes for a status")
	}
}

func TestOperatorMayFillButNotPass16KiB(t *testing.T) {
	text := strings.Repeat("x", 16<<10-len(`{"a":""}`))
	if _, err := overlay(nil, map[string]string{"a": text}); err != nil {
		t.Errorf("just within: %v", err)
	}
	if _, err := overlay(nil, map[string]string{"a": text + "x"}); err == nil || !strings.Contains(err.Error(), "16 KiB") {
		t.Errorf("just past: %v", err)
	}
}
