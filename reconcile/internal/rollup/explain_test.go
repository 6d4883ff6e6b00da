package rollup

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
)

// outside is Evidence that counts how often it is asked.
type outside struct {
	rows     []*index.Child
	warnings []*index.Warning
	crashing bool
	asked    int
}

func (o *outside) Dependents(of *index.Child) []*index.Child {
	o.asked++
	return slices.DeleteFunc(slices.Clone(o.rows), func(r *index.Child) bool { return r.Owners[0].UID != of.UID })
}

func (o *outside) Crashing(*index.Child) bool { return o.crashing }

func (o *outside) Warnings(about *index.Child) []*index.Warning {
	o.asked++
	return slices.DeleteFunc(slices.Clone(o.warnings), func(w *index.Warning) bool { return w.About != about.UID })
}

// troubled is row for one that last made progress at second 10.
func troubled(text, reason string, changes ...func(*index.Child)) *index.Child {
	return row(text, append(changes, func(c *index.Child) {
		c.Reason, c.Message, c.Since, c.Clues = reason, "its own words", 10, &index.Clues{Progress: 10, Idle: true}
	})...)
}

func event(about types.UID, reason string, first, last int64) *index.Warning {
	return &index.Warning{About: about, Name: reason, Reason: reason, First: first, Last: last}
}

func TestTheDeepestCauseExplainsAMember(t *testing.T) {
	type rows = []*index.Child
	type events = []*index.Warning
	starting, set := troubled("Deployment/d Pending", "Slow"), troubled("ReplicaSet/r Pending Deployment/d", "Slow")
	creating, unschedulable := troubled("Pod/p Pending ReplicaSet/r", "Creating"), troubled("Pod/p Pending ReplicaSet/r", "Unschedulable")
	broken := troubled("Pod/q Degraded ReplicaSet/r", "BadImage")
	onProbation := row("Pod/p Ready Deployment/d", func(c *index.Child) { c.Probation = health.Probation{Since: 5, Until: 200} })
	for name, c := range map[string]struct {
		member *index.Child
		outside
		want string
	}{
		"a slow start has no cause":         {starting, outside{rows: rows{set, creating}}, "Pending Slow 10"},
		"a broken Pod outweighs a late one": {starting, outside{rows: rows{set, unschedulable, broken}}, "Degraded q BadImage 10"},
		"a Pending cause travels up":        {starting, outside{rows: rows{set, unschedulable}, warnings: events{event("p", "Other", 11, 11)}}, "Pending p Unschedulable 10"},
		"a missed deadline is no cause":     {troubled("Deployment/d Degraded", "ProgressDeadlineExceeded"), outside{rows: rows{set, unschedulable}}, "Degraded p Unschedulable 10"},
		"a reason of its own is better":     {troubled("Deployment/d Degraded", "Quota"), outside{rows: rows{set, unschedulable}, warnings: events{event("d", "Other", 11, 11)}}, "Degraded Quota 10"},
		"an Event changes no state":         {starting, outside{rows: rows{set, creating}, warnings: events{event("p", "FailedMount", 12, 20)}}, "Pending p FailedMount 12"},
		"but for FailedCreate":              {starting, outside{rows: rows{set, unschedulable}, warnings: events{event("r", "FailedCreate", 12, 20)}}, "Degraded r FailedCreate 12"},
		"which a later Pod disproves": {starting, outside{
			rows: rows{set, troubled("Pod/p Pending ReplicaSet/r", "Creating", func(c *index.Child) { c.Created = 20 })}, warnings: events{event("r", "FailedCreate", 12, 20)},
		}, "Pending Slow 10"},
		"an Event before progress is old": {starting, outside{warnings: events{event("d", "Old", 1, 9)}}, "Pending Slow 10"},
		"a repeat displaces no Event":     {starting, outside{warnings: events{event("d", "Earlier", 1, 30), event("d", "Later", 11, 11)}}, "Pending Later 11"},
		"a Job that cannot run waits":     {troubled("Job/r Running", "Active"), outside{rows: rows{unschedulable}}, "Pending p Unschedulable 10"},
		"a Pod between crashes":           {row("Deployment/d Ready"), outside{rows: rows{onProbation}, crashing: true}, "Degraded p CrashLoopBackOff 5"},
		"a CronJob opens nothing":         {row("CronJob.batch/c Ready"), outside{rows: rows{troubled("Job/j Degraded CronJob.batch/c", "Late")}, crashing: true}, "Ready Of-c 0"},
		"a finished Job is past its Events": {troubled("Deployment/d Pending", "Slow"), outside{
			rows: rows{row("Job/j Failed CronJob.batch/d")}, warnings: events{event("j", "Other", 11, 11)},
		}, "Degraded j Of-j 10"},
		"a nested parent has its cause": {troubled("Parent/d Pending", "ParentPending"), outside{warnings: events{event("d", "Other", 11, 11)}}, "Pending ParentPending 10"},
	} {
		s := scope(nil)
		s.Evidence, s.Now = &c.outside, time.Unix(100, 0)
		m, via := Select(rows{c.member}, s).Members[0], ""
		if m.Via != nil {
			via = m.Via.Name
		}
		if got := strings.Join(strings.Fields(fmt.Sprintln(m.State, via, m.Reason, m.Since)), " "); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAHealthyFamilyAsksForNoEvidence(t *testing.T) {
	s, evidence := scope(nil), &outside{}
	s.Evidence = evidence
	Select([]*index.Child{row("Deployment/d Ready"), row("ReplicaSet/r Ready Deployment/d"), row("Job/j Running"), row("Pod/p Running Job/j"), row("Pod/f Failed")}, s)
	if evidence.asked > 0 {
		t.Errorf("it asked %d times", evidence.asked)
	}
}
