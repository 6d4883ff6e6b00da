package decide

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/watch"
)

var deployments = watch.Resource{Group: "apps", Kind: "Deployment", Namespaced: true}

// gated is a Parent whose Job migrate depends on its Deployment db.
type gated struct {
	fixture
	web *index.Object
}

func newGated(t *testing.T, updatePolicy, overrides, status string) gated {
	t.Helper()
	f := newFixture(t)
	f.kind.Resource.Version, f.kind.Watched[deployments.GroupKind()] = "v1alpha1", true
	return gated{f, f.parent("web", "", `
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {namespace: home, name: web, uid: uid-web}
status: {`+status+`}
spec:
  overrides: [`+overrides+`]
  children:
  - {name: db, updatePolicy: `+updatePolicy+`, template: {apiVersion: apps/v1, kind: Deployment, metadata: {name: db}}}
  - {name: migrate, dependsOn: [db], job: {image: x}}`)}
}

func (g gated) view() *family.View {
	parent, err := g.kind.Read(g.web)
	if err != nil {
		g.t.Fatal(err)
	}
	return g.world(0).View(parent, nil)
}

func (g gated) db(state health.State) {
	db := childOfWeb(&deployments, state)
	db.Name, db.UID = "db", "db"
	db.Owners = []index.Owner{{Group: parents.Group, Kind: parents.Kind, Name: "web", UID: g.web.UID, Controller: true}}
	db.Declared = &index.Declared{Child: "db", Instance: declare.Key{Child: "db"}.ID(g.web.UID), Authored: true}
	g.Apply(index.Put(db))
}

func (g gated) refuse() {
	view := g.view()
	digest := view.Declared.Input.Declared.Steps[0].Instances[0].Digest
	g.Apply(index.Put(&index.Backoff{
		Parent: g.web.UID, Subject: index.Subject{Child: "db"}, Digest: digest, Until: epoch.Add(time.Minute), Reason: "Forbidden", Message: "no",
	}))
}

func TestThePlannerGoesByWhatTheStatusSaysOfADependency(t *testing.T) {
	const (
		fatal   = `{kind: Deployment, when: 'child.state == "Degraded"', state: Failed}`
		crashed = `phase: Degraded, counts: {degraded: 1}, problems: [{apiGroup: apps, kind: Deployment, namespace: home, name: db, state: Degraded, reason: CrashLoopBackOff}]`
	)
	betweenCrashes := func(g gated) {
		g.db(health.Ready)
		pod := childOfWeb(&pods, health.Ready)
		pod.Owners, pod.Probation.Until = []index.Owner{{Group: "apps", Kind: "Deployment", Name: "db", UID: "db", Controller: true}}, epoch.Unix()+10
		g.Apply(index.Put(pod))
	}
	for name, test := range map[string]struct {
		updatePolicy, overrides, status string
		arrange                         func(gated)
		want                            string
	}{
		"ready":                 {arrange: func(g gated) { g.db(health.Ready) }, want: "Pending: db Ready, migrate Pending, starts"},
		"between crashes":       {arrange: betweenCrashes, want: "Degraded: db Degraded, migrate Pending"},
		"crashes are tolerated": {overrides: `{kind: Deployment, state: Ready}`, arrange: betweenCrashes, want: "Pending: db Ready, migrate Pending, starts"},
		"its Pods are unlisted": {status: crashed, arrange: func(g gated) { g.kind.Explains = true; g.db(health.Ready) }, want: "Degraded: db Degraded, migrate Pending"},
		"a repair is refused":   {arrange: func(g gated) { g.db(health.Ready); g.refuse() }, want: "Degraded: db Degraded, migrate Pending, starts"},
		"held by an override": {
			overrides: `{when: 'child.reason == "Forbidden"', state: Pending}`,
			arrange:   func(g gated) { g.db(health.Ready); g.refuse() }, want: "Pending: db Pending, migrate Pending",
		},
		"failed by an override":  {overrides: fatal, arrange: func(g gated) { g.db(health.Degraded) }, want: "Failed: db Failed, migrate Aborted"},
		"refused and overridden": {overrides: fatal, arrange: gated.refuse, want: "Failed: db Failed, migrate Aborted"},
		"missing":                {overrides: `{state: Ready}`, arrange: func(gated) {}, want: "Pending: db Pending, migrate Pending"},
		"outdated, fields unread": {
			updatePolicy: "Apply", overrides: `{when: '!child.?object.?spec.?paused.orValue(false)', state: Failed}`,
			arrange: func(g gated) { g.db(health.Ready) }, want: "Pending: db Pending, migrate Pending",
		},
	} {
		g := newGated(t, cmp.Or(test.updatePolicy, "Never"), test.overrides, test.status)
		test.arrange(g)
		view := g.view()
		planned := Plan(view)
		report, _ := Report(view, planned)
		if len(report.Members) != 2 {
			t.Fatalf("%s: %s", name, report.Message)
		}
		got := fmt.Sprintf("%s: db %s, migrate %s", report.Phase, report.Members[0].State, report.Members[1].State)
		if slices.ContainsFunc(planned.Actions, func(a plan.Action) bool { return a.Key.Child == "migrate" }) {
			got += ", starts"
		}
		if got != test.want {
			t.Errorf("%s: got %q (%s), want %q", name, got, report.Message, test.want)
		}
	}
}

func TestAnOverrideThatFailsForAMissingChildIsAProblem(t *testing.T) {
	g := newGated(t, "Never", `{when: "1 / 0 == 1", state: Failed}`, "")
	d := New(g.kind, Options{}).Decide(context.Background(), Input{View: g.view(), Memory: &Memory{}})
	if d.Problem == nil || !strings.Contains(d.Problem.Message, "Deployment/db: spec.overrides[0].when: division by zero") {
		t.Errorf("the problem is %v", d.Problem)
	}
}

func TestAnIgnoredChildBehindAnApprovalLeavesTheParentSuspended(t *testing.T) {
	g := newGated(t, "Never", "", "")
	g.web = g.parent("web", "", `
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {namespace: home, name: web, uid: uid-web}
spec:
  overrides: [{kind: Deployment, ignore: true}]
  children:
  - {name: ask, approval: true, job: {image: x}}
  - {name: db, dependsOn: [ask], template: {apiVersion: apps/v1, kind: Deployment}}
  - {name: migrate, dependsOn: [ask], job: {image: x}}`)
	view := g.view()
	if report, _ := Report(view, Plan(view)); report.Phase != "Suspended" {
		t.Errorf("got %s: %s", report.Phase, report.Message)
	}
}
