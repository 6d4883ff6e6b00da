// Package status_test checks that labelled children roll up into their Parent, through any restart.
package status_test

import (
	"slices"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/proxy"
)

func TestMain(m *testing.M) { harness.Main(m) }

// listMode is one of the two ways in which a client reads what exists.
type listMode struct {
	name string
	env  []string
	// lists matches the requests that carry a whole list in this mode.
	lists proxy.Matcher
}

var (
	streamed  = listMode{name: "streamed", lists: proxy.StreamedLists}
	fallback  = listMode{name: "fallback", env: []string{harness.ListFallback}, lists: proxy.Verb("list")}
	listModes = []listMode{streamed, fallback}
)

// newBrood returns a Brood that has not been started, and checks at the end that it really read in this mode.
func (m listMode) newBrood(t *testing.T, e *harness.Env, args ...string) *harness.Brood {
	t.Helper()
	b := e.NewBrood(args...)
	b.Env = m.env
	t.Cleanup(func() {
		if !t.Failed() && len(b.Proxy.Requests(proxy.And(m.lists, proxy.Resource("parents")))) == 0 {
			t.Errorf("Brood never read Parents by a %s list", m.name)
		}
	})
	return b
}

// inBothModes runs a scenario with streamed lists and with the LIST fallback. Its Brood has not been started.
func inBothModes(t *testing.T, scenario func(*testing.T, *harness.Env, *harness.Brood)) {
	t.Helper()
	for _, mode := range listModes {
		t.Run(mode.name, func(t *testing.T) {
			t.Parallel()
			e := harness.New(t)
			scenario(t, e, mode.newBrood(t, e))
		})
	}
}

// Statuses of custom resources, by Kubernetes' conventions.
const (
	ready   = `status: {conditions: [{type: Ready, status: "True"}]}`
	stalled = `status: {conditions: [{type: Stalled, status: "True", reason: GaveUp}]}`
)

// phases returns the phases that statuses went through.
func phases(statuses []harness.Status) []string {
	var all []string
	for _, s := range statuses {
		all = append(all, s.Phase)
	}
	return slices.Compact(all)
}

// wantOnly fails the test if a status had a phase other than those allowed.
func wantOnly(t *testing.T, statuses []harness.Status, allowed ...string) {
	t.Helper()
	for _, s := range statuses {
		if !slices.Contains(allowed, s.Phase) {
			t.Errorf("the parent was %s (%s), want only %v; it went through %v", s.Phase, s.Message, allowed, phases(statuses))
			return
		}
	}
}

// written returns the names of the objects that requests were sent to, in order.
func written(requests []proxy.Request) []string {
	var names []string
	for _, r := range requests {
		names = append(names, r.Name)
	}
	return names
}
