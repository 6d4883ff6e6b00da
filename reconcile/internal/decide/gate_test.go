package decide

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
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
	const fatal = `{kind: Deployment, when: 'child.state == "Degraded"', state: Failed}`
	betweenCrashes := func(g gated) {
		g.db(health.Ready)
		pod := childOfWeb(&pods, health.Ready)
		pod.Owners, pod.Probation.Until = []index.Owner{{Group: "apps", Kind: "Deployment", Name: "db", UID: "db", Controller: true}}, epoch.Unix()+10
		g.Apply(index.Put(pod))
	}
	for name, test := range map[string]struct {
		updatePolicy, overrides string
		arrange                 func(gated)
		want                    string
	}{
		"ready":                 {arrange: func(g gated) { g.db(health.Ready) }, want: "Pending: db Ready, migrate Pending, starts"},
		"between crashes":       {arrange: betweenCrashes, want: "Degraded: db Degraded, migrate Pending"},
		"crashes are tolerated": {overrides: `{kind: Deployment, state: Ready}`, arrange: betweenCrashes, want: "Pending: db Ready, migrate Pending, starts"},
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
		g := newGated(t, cmp.Or(test.updatePolicy, "Never"), test.overrides, "")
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

func TestNothingStartsAfterACrashLoopUntilThePodsAreListed(t *testing.T) {
	for name, test := range map[string]struct {
		templated bool
		status    string
		starts    bool
	}{
		"a crash loop":          {status: `phase: Degraded, counts: {degraded: 1}, problems: [{name: db, reason: CrashLoopBackOff}]`},
		"other trouble":         {status: `phase: Degraded, counts: {degraded: 1}, problems: [{name: db, reason: Forbidden}]`, starts: true},
		"a template's phase":    {templated: true, status: `state: Degraded`},
		"a template's message":  {templated: true, status: `notes: [{text: "Pod/db-1: CrashLoopBackOff: exit 1"}]`},
		"a condition's reason":  {templated: true, status: `conditions: [{type: Ready, status: "False", reason: Degraded}]`},
		"a condition's type":    {templated: true, status: `conditions: [{type: Degraded, status: "False"}]`, starts: true},
		"a template's all-well": {templated: true, status: `state: Ready, ready: 2`, starts: true},
	} {
		g := newGated(t, "Never", "", test.status)
		g.kind.Explains = true
		g.db(health.Ready)
		parent, err := g.kind.Read(g.web)
		if err != nil {
			t.Fatal(err)
		}
		if test.templated {
			g.kind.Source = &v1alpha1.ParentKind{Spec: v1alpha1.ParentKindSpec{StatusTemplate: &runtime.RawExtension{}}}
		}
		view := g.world(0).View(parent, nil)
		d := &Decision{Plan: Plan(view)}
		if d.followPlan(view); len(d.Actions) > 0 != test.starts {
			t.Errorf("%s: the actions are %v", name, d.Actions)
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
