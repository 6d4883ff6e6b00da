package rollup

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

// family reads words such as "Job:Failed". A third part marks a child being deleted.
func family(words string) []Member {
	natures := map[string]health.Nature{"Job": health.RunOnce, "Deployment": health.LongLived, "ConfigMap": health.Passive}
	var members []Member
	for i, word := range strings.Fields(words) {
		parts := strings.Split(word, ":")
		members = append(members, Member{
			Kind: schema.GroupKind{Group: map[string]string{"Job": "batch"}[parts[0]], Kind: parts[0]}, Name: fmt.Sprintf("c%02d", i), State: health.State(parts[1]), Reason: "Why",
			Nature: natures[parts[0]], Row: &index.Child{Deleting: len(parts) > 2},
		})
	}
	return members
}

func TestPhaseIsTheFirstLineThatFits(t *testing.T) {
	for _, test := range []struct {
		children    string
		minChildren int32
		want        string
	}{
		{"Job:Failed Deployment:Pending", 1, "Failed 0/2 Job/c00: Why"},
		{"Job:Aborted Job:Succeeded", 9, "Failed 1/2 Job/c00: Why"},
		{"Job:Running Job:Failed", 1, "Degraded 0/2 Job/c01: Why"},
		{"Job:Failed Job:Suspended", 1, "Degraded 0/2 Job/c00: Why"},
		{"Deployment:Unknown Deployment:Degraded", 1, "Degraded 0/2 Deployment/c01: Why"},
		{"Job:Running Deployment:Unknown", 1, "Unknown 0/2 Deployment/c01: Why"},
		{"Job:Pending Job:Running", 1, "Running 0/2 Job/c01: Why"},
		{"Job:Suspended Job:Pending", 1, "Pending 0/2 Job/c01: Why"},
		{"Job:Suspended", 2, "Suspended 0/1 Job/c00: Why"},
		{"", 1, "Pending 0/0 no children yet: label them app=web"},
		{"Job:Succeeded", 2, "Pending 1/1 waiting for children: 1 of at least 2"},
		{"Job:Succeeded ConfigMap:Ready", 2, "Succeeded 2/2 1 succeeded, 1 ready"},
		{"Job:Succeeded Deployment:Ready", 1, "Ready 2/2 1 succeeded, 1 ready"},
		{"ConfigMap:Ready", 1, "Ready 1/1 1 ready"},
		{"", 0, "Ready 0/0 no children"},
	} {
		s := Summarize(family(test.children), Expectation{MinChildren: test.minChildren, Selector: "app=web"})
		if got := fmt.Sprint(s.Phase, " ", s.Progress, " ", s.Message); got != test.want {
			t.Errorf("%q of at least %d: got %q; want %q", test.children, test.minChildren, got, test.want)
		}
	}
}

func TestProblemsAreTheTenWorstInAStableOrder(t *testing.T) {
	summary := Summarize(family(strings.Repeat("Job:Pending ", 12)+"Job:Running Job:Degraded Job:Suspended Job:Failed Job:Succeeded"), Expectation{})
	var got []string
	for _, problem := range summary.Problems {
		got = append(got, problem.Name)
	}
	if diff := cmp.Diff(strings.Fields("c15 c13 c00 c01 c02 c03 c04 c05 c06 c07"), got); diff != "" {
		t.Errorf("problems (-want +got):\n%s", diff)
	}
	if want := (v1alpha1.Counts{Total: 17, Pending: 12, Running: 1, Degraded: 1, Suspended: 1, Failed: 1, Succeeded: 1}); summary.Counts != want {
		t.Errorf("counts = %+v; want %+v", summary.Counts, want)
	}
}

func TestKeepResultHoldsThroughCleanUpOnly(t *testing.T) {
	for _, test := range []struct {
		final, current string
		kept           bool
	}{
		{"Job:Succeeded ConfigMap:Ready", "", true},
		{"Job:Succeeded ConfigMap:Ready", "ConfigMap:Ready", true},
		{"Job:Succeeded ConfigMap:Ready", "Job:Succeeded ConfigMap:Pending:deleting", true},
		{"Job:Failed Job:Succeeded", "Job:Succeeded", true},
		{"Job:Failed Deployment:Pending", "Deployment:Pending", true},
		{"Job:Succeeded Job:Succeeded", "Job:Running", false},
		{"Job:Succeeded Job:Succeeded", "Job:Failed", false},
		{"Job:Succeeded Job:Succeeded", "Deployment:Pending", false},
		{"Job:Failed", "Job:Succeeded", false},
		{"Job:Failed Deployment:Ready", "Deployment:Pending", true},
		{"Job:Failed Job:Succeeded", "Job:Succeeded ConfigMap:Ready", true},
		{"Deployment:Failed", "Deployment:Ready", false},
		{"Job:Succeeded Job:Succeeded", "Deployment:Degraded", false},
		{"Job:Succeeded", "Job:Succeeded Job:Succeeded", false},
	} {
		expected, members := Expectation{MinChildren: 1}, family(test.current)
		if got := CleanedUp(Summarize(family(test.final), expected), Summarize(members, expected), members); got != test.kept {
			t.Errorf("from %q to %q: kept is %v", test.final, test.current, got)
		}
	}
}
