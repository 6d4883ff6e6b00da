package status_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

// TestRandomSelectorsAndOwnersEndInTheOraclesStatuses adds to the model Parents
// with selectors, and Sessions, whose children must match and be owned.
func TestRandomSelectorsAndOwnersEndInTheOraclesStatuses(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		t.Logf("-seed=%d", *modelSeed)
		m := &model{e: e, rand: rand.New(rand.NewPCG(*modelSeed, uint64(len(b.Env)))), widget: e.InstallKind("Widget")}
		m.steps = []func(){m.create, m.create, m.change, m.change, m.relabel, m.remove, m.tag, m.tag, m.tag, m.reown, m.reown, m.reselect}
		b.Args = []string{"--selector-kinds=Pod,ConfigMap,Job"}
		parents := e.Record("parents")
		m.populate()
		m.addSelectors()

		b.Launch()
		for range *modelRounds {
			slow := b.Proxy.Lag(pick(m, unfiltered("pods"), unfiltered("configmaps"), unfiltered("jobs"), proxy.Resource("pods")), 500*time.Millisecond)
			m.round(b)
			b.WaitReady()
			e.Eventually(m.agree)
			slow.Lift()
		}
		b.ExpectNoWrites(b.Restart)
		if statuses := parents.Statuses(stillSelecting); len(statuses) != 1 {
			t.Errorf("a selection that never changed had the statuses %+v, want 1", statuses)
		}
	})
}

const stillSelecting = "still-selecting"

func (m *model) addSelectors() {
	session := m.e.InstallKind("Session")
	m.e.Create(m.e.ParentKind(session, "session").With(`spec: {childKinds: [Pod, ConfigMap, Job], owned: true, selector: "${= parent.spec.selector }"}`),
		selecting(stillSelecting, `{matchLabels: {%s: %s}}`, harness.ParentLabel, still))
	for _, name := range []string{"s-1", "s-2"} {
		m.sessions = append(m.sessions, m.e.Create(session.New(name).With(`spec: {selector: %s}`, m.selector())))
		// No step deletes an owner, which would have the garbage collector take part.
		m.owners = append(m.owners, m.sessions[len(m.sessions)-1], m.e.Create(harness.Pod(name, "nobody").After(node.Run)))
	}
	for _, name := range busy[2:] {
		m.e.Patch("parent/"+name, `spec: {selector: %s}`, m.selector())
	}
}

func (m *model) selector() string {
	return pick(m, `{matchLabels: {tier: a}}`, `{matchLabels: {tier: b, zone: x}}`,
		`{matchExpressions: [{key: tier, operator: In, values: [a, b]}]}`, `{matchExpressions: [{key: zone, operator: Exists}]}`,
		`{matchExpressions: [{key: tier, operator: NotIn, values: [a]}]}`,
		`{matchLabels: {zone: x}, matchExpressions: [{key: tier, operator: DoesNotExist}]}`)
}

func (m *model) tag() {
	ref := pick(m, pick(m, m.children...), pick(m, m.children...), pick(m, m.owners[1], m.owners[3]).Ref())
	m.e.Patch(ref, `metadata: {labels: {tier: %s, zone: %s}}`, pick(m, "a", "b", "null"), pick(m, "x", "z", "null"))
}

func (m *model) reown() {
	var refs strings.Builder
	for _, owner := range m.owners {
		if m.rand.IntN(5) < 2 {
			fmt.Fprintf(&refs, "{apiVersion: %s, kind: %s, name: %s, uid: %s}, ", owner.GetAPIVersion(), owner.GetKind(), owner.GetName(), owner.GetUID())
		}
	}
	m.e.Patch(pick(m, m.children...), `metadata: {ownerReferences: [%s]}`, refs.String())
}

func (m *model) reselect() {
	ref := pick(m, "parent/"+pick(m, busy[2:]...), pick(m, m.sessions...).Ref())
	m.e.Patch(ref, `spec: {selector: null}`)
	m.e.Patch(ref, `spec: {selector: %s}`, m.selector())
}
