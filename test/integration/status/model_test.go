package status_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

var (
	modelSeed   = flag.Uint64("seed", 1, "seed of the model test")
	modelRounds = flag.Int("rounds", 8, "rounds of the model test, each with at least one kill")
)

const stepsPerRound = 40

// TestRandomChangesAndKillsEndInTheOraclesStatuses also keeps children that it
// never touches, one of each kind, under every parent whose name begins with
// "anchored". A status that misses one was written from a half-filled index.
func TestRandomChangesAndKillsEndInTheOraclesStatuses(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		t.Logf("-seed=%d", *modelSeed)
		m := &model{e: e, rand: rand.New(rand.NewPCG(*modelSeed, uint64(len(b.Env)))), widget: e.InstallKind("Widget")}
		m.steps = []func(){m.create, m.create, m.create, m.change, m.change, m.change, m.relabel, m.relabel, m.remove, m.remove, m.remakeParent}
		parents := e.Record("parents")
		m.populate()

		b.Launch()
		for range *modelRounds {
			// One kind answers late, which is when a half-filled index would show.
			slow := b.Proxy.Lag(proxy.Resource(pick(m, "pods", "configmaps", "jobs", "widgets", "parents")), 500*time.Millisecond)
			m.round(b)
			b.WaitReady()
			e.Eventually(m.agree)
			slow.Lift()
		}
		b.ExpectNoWrites(b.Restart)

		for _, name := range anchored {
			for _, s := range parents.Statuses(name) {
				if len(s.Kinds) != 4 || s.Counts["ready"] < 2 || s.Counts["succeeded"] < 1 || s.Counts["suspended"] < 1 {
					t.Fatalf("%s was written from a half-filled index: %+v", name, s)
				}
			}
		}
		if n := len(parents.Statuses(still)); n != 1 {
			t.Errorf("a family that never changed had %d statuses, want 1", n)
		}
	})
}

const still = "anchored-still"

var (
	anchored = []string{still, "anchored-a", "anchored-b"}
	busy     = []string{"anchored-a", "anchored-b", "p", "p-1", "p-2", "p-3", "p-4", "p-5"}
)

type model struct {
	e      *harness.Env
	rand   *rand.Rand
	widget harness.Kind
	steps  []func()
	// sessions are parents beside the Parents, and owners are what a child may name as its own.
	sessions, owners []harness.Object
	// children are the references of those that steps may change.
	children []string
	created  int
}

func pick[T any](m *model, choices ...T) T { return choices[m.rand.IntN(len(choices))] }

func suspendedJob(name, parent string) harness.Object {
	return harness.Job(name, parent).With(`spec: {suspend: true}`)
}

func (m *model) populate() {
	for _, name := range anchored {
		m.e.Create(harness.Pod(name, name).After(node.Succeed), harness.ConfigMap(name, name), suspendedJob(name, name),
			m.widget.New(name).ChildOf(name).With(ready))
	}
	m.e.Create(harness.Parent(still))
	for _, name := range busy {
		m.e.Create(harness.Parent(name))
	}
}

// round takes random steps. Brood is killed before one of them and started
// before a later one, and now and then killed again while it starts.
func (m *model) round(b *harness.Brood) {
	kill := m.rand.IntN(stepsPerRound - 1)
	launch := kill + m.rand.IntN(stepsPerRound-kill)
	for i := range stepsPerRound {
		switch {
		case i == launch, i > launch && m.rand.IntN(20) == 0:
			b.Kill()
			b.Launch()
		case i == kill:
			b.Kill()
		}
		if len(m.children) == 0 {
			m.create()
		}
		pick(m, m.steps...)()
	}
}

// label returns a parent's name or UID, or the name of none.
func (m *model) label() string {
	name := pick(m, busy...)
	return pick(m, name, name, name, name, string(m.e.Get("parent/"+name).GetUID()), "nobody")
}

func (m *model) create() {
	m.created++
	name, parent := fmt.Sprint("c", m.created), m.label()
	pod := harness.Pod(name, parent)
	child := pick(m, pod, pod.After(node.Run), pod.After(node.Succeed), pod.After(node.Fail),
		harness.ConfigMap(name, parent), m.widget.New(name).ChildOf(parent), suspendedJob(name, parent))
	m.children = append(m.children, m.e.Create(child).Ref())
}

func (m *model) change() {
	child := m.e.Get(pick(m, m.children...))
	switch state := expectedState(child); {
	case child.GetKind() == "Pod" && state != "Succeeded" && state != "Failed":
		m.e.SetPod(child.GetName(), pick(m, node.Run, node.Succeed, node.Fail, node.PullError))
	case child.GetKind() == "Widget":
		m.e.PatchStatus(child.Ref(), pick(m, ready, `status: null`))
	default:
		m.e.Patch(child.Ref(), `metadata: {annotations: {touched: "%d"}}`, m.rand.Int())
	}
}

func (m *model) relabel() {
	m.e.Patch(pick(m, m.children...), `metadata: {labels: {%s: %s}}`, harness.ParentLabel, pick(m, m.label(), m.label(), "null"))
}

func (m *model) remove() {
	i := m.rand.IntN(len(m.children))
	m.e.Delete(m.children[i])
	m.children = slices.Delete(m.children, i, i+1)
}

func (m *model) remakeParent() {
	parent := harness.Parent(pick(m, busy...))
	m.e.Delete(parent.Ref())
	m.e.Create(parent)
}

// agree compares every status with the oracle's.
func (m *model) agree() error {
	var cluster []harness.Object
	for _, kind := range []string{"pods", "configmaps", "jobs", m.widget.String()} {
		cluster = append(cluster, m.e.List(kind, "")...)
	}
	parents := m.e.List("parents", "")
	for _, session := range m.sessions {
		session = m.e.Get(session.Ref())
		parents = append(parents, session.With(`status: %s`, session.Field("status.brood")))
	}
	for _, parent := range parents {
		if diff := cmp.Diff(expectedOutline(parent, cluster), outlineOf(parent.Status())); diff != "" {
			return fmt.Errorf("status of %s (-oracle +Brood):\n%s", parent.GetName(), diff)
		}
	}
	return nil
}
