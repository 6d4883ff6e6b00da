package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/rollup"
	"brood.dev/brood/watch"
)

const parentUID = "parent-uid"

// world is a server with one parent, and an executor that does as plans say.
type world struct {
	t         *testing.T
	declared  *declare.Expansion
	now       time.Time
	objects   []*index.Child // as on the server; rows are replaced, never changed
	ledger    v1alpha1.Ledger
	findings  map[declare.Key]Finding
	holds     map[declare.Key]Backoff
	tidyHolds map[types.UID]Backoff
	refused   map[string]bool                            // instances whose creates the server refuses
	outputs   map[Ref]string                             // of the tries whose Pods are still there
	sent      map[declare.Key]*unstructured.Unstructured // the latest object of each instance
	status    map[string]any                             // the parent's

	last     Plan
	created  []string // as instance#try
	requests int
	events   []string
}

func newWorld(t *testing.T, spec string) *world {
	t.Helper()
	w := &world{
		t: t, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC),
		findings: map[declare.Key]Finding{}, holds: map[declare.Key]Backoff{}, refused: map[string]bool{},
		outputs: map[Ref]string{}, sent: map[declare.Key]*unstructured.Unstructured{},
	}
	w.declare(spec)
	return w
}

func (w *world) declare(spec string) {
	w.t.Helper()
	d := v1alpha1.Declaration{Defaults: &v1alpha1.Job{Image: "x"}}
	if err := yaml.UnmarshalStrict([]byte(spec), &d); err != nil {
		w.t.Fatal(err)
	}
	workflow, err := declare.Compile(&d)
	if err != nil {
		w.t.Fatal(err)
	}
	w.declared, err = workflow.Expand(&unstructured.Unstructured{Object: map[string]any{
		"metadata": map[string]any{"name": "p", "namespace": "n", "uid": parentUID, "creationTimestamp": "2026-01-01T00:00:00Z"},
		"status":   w.status,
	}}, v1alpha1.LabelParent, parentUID)
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) plan(seen []*index.Child) Plan {
	counted := slices.DeleteFunc(slices.Clone(seen), func(o *index.Child) bool { return len(o.Owners) > 0 && !o.ControlledBy(parentUID) })
	w.last = Make(Input{
		Parent: parentUID, Seed: parentUID, Declared: w.declared, Objects: seen, Counted: counted,
		Ledger: w.ledger, Now: w.now, Findings: w.findings, Backoffs: w.holds, CleanupBackoffs: w.tidyHolds,
	})
	return w.last
}

func (w *world) store(p Plan) {
	clear(w.findings)
	if !p.Changed {
		return
	}
	raw, err := json.Marshal(p.Ledger)
	if w.ledger = (v1alpha1.Ledger{}); err != nil || json.Unmarshal(raw, &w.ledger) != nil {
		w.t.Fatalf("the ledger does not survive JSON: %v", err)
	}
	w.requests++
	for _, event := range p.Events {
		w.events = append(w.events, event.Reason+" "+strings.Split(event.Message, ":")[0])
	}
}

// settle takes turns with a watch that does not lag, until there is nothing to do.
func (w *world) settle() {
	w.t.Helper()
	for range 200 {
		p := w.plan(slices.Clone(w.objects))
		if w.store(p); !p.Changed && len(p.Actions) == 0 {
			return
		}
		for _, action := range p.Actions {
			w.do(action)
		}
	}
	w.t.Fatalf("never settles: %+v", w.last.Actions)
}

func (w *world) do(a Action) {
	w.requests++
	var live *index.Child
	if i := slices.IndexFunc(w.objects, func(o *index.Child) bool { return RefOf(o) == a.Ref }); i >= 0 {
		live = w.objects[i]
	}
	ours := live != nil && (&Input{Parent: parentUID, Seed: parentUID}).Matches(a, live)
	switch {
	case a.Verb == Release && live != nil:
		w.change(live, func(o *index.Child) { o.Declared.Held = false })
	case a.Verb == Delete && live != nil:
		w.change(live, func(o *index.Child) { o.Deleting = true })
	case a.Verb == Drain:
		w.findings[a.Key] = Finding{Ref: a.Ref, Drained: !slices.ContainsFunc(w.objects, func(o *index.Child) bool {
			return declared(o).Instance == a.Key.ID(parentUID) && o.Resource.Kind == "Pod" && !ended(o)
		})}
	case a.Verb == Read && w.outputs[a.Ref] == "":
		w.findings[a.Key] = Finding{Ref: a.Ref, NoOutput: v1alpha1.OutputLost}
	case a.Verb == Read:
		w.findings[a.Key] = Finding{Ref: a.Ref, Output: w.outputs[a.Ref]}
	case a.Verb == Inspect:
		w.findings[a.Key] = Finding{Ref: a.Ref, Absent: !ours}
	case a.Verb != Create && a.Verb != Apply:
	case live != nil && !ours, w.refused[a.Key.String()]:
		w.findings[a.Key] = Finding{Ref: a.Ref, Absent: true}
		w.holds[a.Key] = Backoff{Until: w.now.Add(time.Second), Reason: "Refused", Digest: a.Instance.Digest}
	default:
		w.write(a, live)
	}
}

func (w *world) write(a Action, live *index.Child) {
	delete(w.holds, a.Key)
	d := &index.Declared{Child: a.Key.Child, Instance: a.Instance.ID, Try: a.Try, Round: a.Round, Held: a.Try > 0, Authored: true}
	object, err := w.declared.Object(a.Instance, a.Try)
	if err != nil || a.Instance.Placeholder {
		w.t.Fatalf("%s cannot be sent: %v", a.Key, err)
	}
	w.sent[a.Key], d.WithheldTTL = object, object.GetAnnotations()[v1alpha1.AnnotationWithheldTTL]
	if a.Verb == Apply {
		d.Applied, d.Fields = a.Instance.Digest, "all"
		w.findings[a.Key] = Finding{Ref: a.Ref, Fields: d.Fields}
	}
	if live == nil {
		w.created = append(w.created, fmt.Sprintf("%s#%d", a.Key, a.Try))
		w.add(a.Ref, parentUID).Declared = d
	} else if a.Verb == Apply {
		w.change(live, func(o *index.Child) { o.Declared = d })
	}
}

func (w *world) add(ref Ref, controller types.UID) *index.Child {
	object := &index.Child{
		Resource: &watch.Resource{Group: ref.Kind.Group, Kind: ref.Kind.Kind}, Name: ref.Name,
		UID: types.UID(fmt.Sprintf("%036d", w.requests)), Created: w.now.Unix(), Verdict: health.Verdict{State: health.Pending},
	}
	if w.requests++; controller != "" {
		object.Owners = []index.Owner{{UID: controller, Controller: true}}
	}
	w.objects = append(w.objects, object)
	return object
}

// change edits a copy of an object, which goes if it is deleted and not held.
func (w *world) change(object *index.Child, edit func(*index.Child)) {
	changed, d := *object, declared(object)
	changed.Declared = &d
	edit(&changed)
	i := slices.IndexFunc(w.objects, func(o *index.Child) bool { return o.UID == object.UID })
	if w.objects[i] = &changed; changed.Deleting && !declared(&changed).Held {
		w.objects = slices.Delete(w.objects, i, i+1)
	}
}

// latest returns the newest object that Brood made for an instance.
func (w *world) latest(instance string) *index.Child {
	w.t.Helper()
	child, item, _ := strings.Cut(strings.TrimSuffix(instance, "]"), "[")
	for _, object := range slices.Backward(w.objects) {
		if d := declared(object); d.Authored && d.Instance == (declare.Key{Child: child, Item: item}).ID(parentUID) {
			return object
		}
	}
	w.t.Fatalf("%s has no object; created: %v", instance, w.created)
	return nil
}

func (w *world) set(instance string, state health.State) {
	w.t.Helper()
	w.settle()
	w.change(w.latest(instance), func(o *index.Child) { o.State, o.Reason = state, string(state) })
	w.settle()
}

// succeed ends an instance's try with an output.
func (w *world) succeed(instance, output string) {
	w.t.Helper()
	w.settle()
	w.outputs[RefOf(w.latest(instance))] = output
	w.set(instance, health.Succeeded)
}

// args returns those of the latest Job that was sent for a child and item.
func (w *world) args(child, item string) string {
	containers, _, _ := unstructured.NestedSlice(w.sent[declare.Key{Child: child, Item: item}].Object, "spec", "template", "spec", "containers")
	return fmt.Sprint(containers[0].(map[string]any)["args"])
}

// summary returns the parent's phase and message.
func (w *world) summary() string {
	var members []rollup.Member
	for _, m := range w.last.Members {
		members = append(members, rollup.Member{Kind: m.Ref.Kind, Name: m.Key.String(), State: m.State, Reason: m.Reason, Message: m.Message, Nature: m.Nature})
	}
	s := w.last.Summarize(rollup.Summarize(members, rollup.Expectation{}))
	return fmt.Sprintf("%s: %s", s.Phase, s.Message)
}

func (w *world) expectSummary(want string) {
	w.t.Helper()
	if w.settle(); !strings.HasPrefix(w.summary(), want) {
		w.t.Fatalf("the parent is %q, want %q", w.summary(), want)
	}
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
	w.settle()
}

func (w *world) rerun() {
	w.t.Helper()
	_, err := w.last.RequestRound(&w.ledger, w.now)
	w.must(err)
}

func (w *world) cancel() {
	w.t.Helper()
	_, err := w.last.RequestCancel(&w.ledger)
	w.must(err)
}

func (w *world) approve(child string) {
	w.t.Helper()
	w.must(w.last.RequestApproval(&w.ledger, child))
}

func (w *world) retry() { w.last.RequestRetry(&w.ledger, func(declare.Key) bool { return true }) }

func (w *world) pass(d time.Duration) {
	w.t.Helper()
	w.now = w.now.Add(d)
	w.settle()
}

// expect settles, and compares the instances' states and what was created since the last call.
func (w *world) expect(states string, created ...string) {
	w.t.Helper()
	w.settle()
	var got []string
	for _, m := range w.last.Members {
		got = append(got, fmt.Sprintf("%s=%s", m.Key, m.State))
	}
	if diff := cmp.Diff(states, strings.Join(got, " ")) + cmp.Diff(created, w.created); diff != "" {
		w.t.Fatal(diff)
	}
	w.created = nil
}
