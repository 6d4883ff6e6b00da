package e2e_test

import (
	"regexp"
	"strings"
	"testing"
)

func TestETLExamplePassesRealTerminationMessagesOn(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	system.kubectl(t, "label", "namespace", string(n), "pod-security.kubernetes.io/enforce=restricted")
	n.kubectl(t, "apply", "-f", "deploy/examples/workflow-nightly-etl.yaml")
	for _, round := range []string{"1", "2"} {
		n.brood(t, "rerun", "etl")
		n.brood(t, "wait", "etl", "--timeout="+timeout.String())
		logs := n.brood(t, "logs", "etl")
		for _, want := range []string{
			"load[eu]: loading eu for ", "load[us]: loading us for ", "load[ap]: loading ap for ",
			"report: round " + round + ": Succeeded eu: 42 rows, us: 42 rows, ap: 42 rows",
		} {
			if strings.Count(logs, want) != 1 {
				t.Errorf("round %s: want %q once in:\n%s", round, want, logs)
			}
		}
	}
	if history := n.brood(t, "history", "etl"); !regexp.MustCompile(`\n1 +Succeeded .*\n2 +Succeeded [^\n]*$`).MatchString(history) {
		t.Errorf("the history is:\n%s", history)
	}
}
