package engine

import (
	"testing"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
)

func TestWhichChangesSkipTheDebounce(t *testing.T) {
	row := func(state health.State, applied string) *index.Child {
		return &index.Child{Verdict: health.Verdict{State: state}, Declared: &index.Declared{Authored: true, Applied: applied}}
	}
	copied := row(health.Succeeded, "")
	copied.Declared.Authored = false
	killed := row(health.Failed, "")
	killed.Declared.Authored, killed.Uncounted = false, true
	for name, test := range map[string]struct {
		old, row *index.Child
		want     bool
	}{
		"a try succeeds":             {row(health.Running, ""), row(health.Succeeded, ""), true},
		"a try fails":                {row(health.Running, ""), row(health.Failed, ""), true},
		"a child appears Ready":      {nil, row(health.Ready, "a"), true},
		"a Ready child is updated":   {row(health.Ready, "a"), row(health.Ready, "b"), true},
		"a Pending claim is updated": {row(health.Pending, "a"), row(health.Pending, "b"), true},
		"a try starts":               {row(health.Pending, ""), row(health.Running, ""), false},
		"a Ready child stays so":     {row(health.Ready, "a"), row(health.Ready, "a"), false},
		"a Job's Pod is killed":      {nil, killed, true},
		"a killed Pod stays so":      {killed, killed, false},
		"a copy succeeds":            {nil, copied, false},
	} {
		if got := isUrgent(test.old, test.row); got != test.want {
			t.Errorf("%s: got %t, want %t", name, got, test.want)
		}
	}
}
