// Package declared tests the children that Brood creates, from outside, and
// under the RBAC that it is shipped with.
package declared

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/proxy"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	childLabel = "brood.dev/child"
	finalizer  = "brood.dev/result"

	// fewKinds keeps Brood's many starts cheap.
	fewKinds = "--child-kinds=Pod,Job.batch,ConfigMap,PersistentVolumeClaim"

	// pod and configMap are the bodies of declared children.
	pod       = `template: {apiVersion: v1, kind: Pod, spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}`
	configMap = `template: {apiVersion: v1, kind: ConfigMap}`
	// itemPod says which item it is for.
	itemPod = `template: {apiVersion: v1, kind: Pod, metadata: {labels: {item: "${= item }"}}, spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}`
	// twoPods declares a, and after it b.
	twoPods = `{name: a, ` + pod + `}, {name: b, dependsOn: [a], ` + pod + `}`
)

var (
	podCreates = proxy.And(proxy.Verb("create"), proxy.Resource("pods"))
)

// env adds to the harness what these tests share.
type env struct {
	*harness.Env
	t *testing.T
}

func newEnv(t *testing.T) env {
	t.Helper()
	t.Parallel()
	return env{harness.New(t), t}
}

// setUp starts a parallel test with a Brood of its own, and no node.
func setUp(t *testing.T) (env, *harness.Brood) {
	t.Helper()
	e := newEnv(t)
	return e, e.start(fewKinds)
}

var install sync.Once

// newBrood returns a Brood that has the shipped rights and no others.
func (e env) newBrood(args ...string) *harness.Brood {
	e.t.Helper()
	install.Do(func() { e.Kubectl("apply", "--server-side", "--force-conflicts", "-k", "deploy") })
	b := e.NewBrood(args...)
	b.User = e.In("brood-system").ServiceAccount("brood")
	return b
}

func (e env) start(args ...string) *harness.Brood {
	e.t.Helper()
	b := e.newBrood(args...)
	b.Start()
	return b
}

// grant extends Brood's rights in this namespace, by rules in YAML.
func (e env) grant(rules string, args ...any) {
	e.t.Helper()
	e.Create(harness.NewObject("rbac.authorization.k8s.io/v1", "Role", "extra").With("rules: ["+rules+"]", args...))
	e.Kubectl("create", "rolebinding", "extra", "--role=extra", "--serviceaccount=brood-system:brood")
}

// declare applies a Parent with the given children, a YAML list without its brackets.
func (e env) declare(name, children string) harness.Object {
	e.t.Helper()
	return e.Apply("{apiVersion: brood.dev/v1alpha1, kind: Parent, metadata: {name: %s}, spec: {children: [%s]}}", name, children)
}

// await waits for the one unfinished object that a selector matches.
func (e env) await(kind, selector string) (found harness.Object) {
	e.t.Helper()
	e.Until("one unfinished "+kind+" has "+selector, func() bool {
		objects := slices.DeleteFunc(e.List(kind, selector), finished)
		if len(objects) == 1 {
			found = objects[0]
		}
		return len(objects) == 1
	})
	return found
}

// podOf waits for the unfinished Pod of a declared child, and returns its name.
func (e env) podOf(child string) string {
	e.t.Helper()
	return e.await("pods", childLabel+"="+child).GetName()
}

func finished(o harness.Object) bool {
	if o.GetKind() == "Job" {
		conditions := o.Field("status.conditions")
		return strings.Contains(conditions, `"type":"Complete"`) || strings.Contains(conditions, `"type":"Failed"`)
	}
	return o.Field("status.phase") == "Succeeded" || o.Field("status.phase") == "Failed"
}

// waitProblem waits until a Parent's message holds every one of the words.
func (e env) waitProblem(parent, phase string, words ...string) {
	e.t.Helper()
	e.WaitStatus(parent, func(s harness.Status) bool {
		return s.Phase == phase && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(s.Message, word) })
	})
}

func (e env) waitReleased(kind string) {
	e.t.Helper()
	e.Until("no finalizer is left on "+kind, func() bool {
		return !slices.ContainsFunc(e.List(kind, ""), func(o harness.Object) bool { return slices.Contains(o.GetFinalizers(), finalizer) })
	})
}

func (e env) waitEvents(reason string, words ...string) {
	e.t.Helper()
	for _, word := range words {
		e.Until("an Event "+reason+" tells of "+word, func() bool {
			return slices.ContainsFunc(e.List("events", ""), func(o harness.Object) bool {
				return o.Field("reason") == reason && strings.Contains(o.Field("message"), word)
			})
		})
	}
}

// changes returns all that has happened to Pods or Jobs, up to now.
func (e env) changes(r *harness.Recorder, kind string) []harness.Change {
	e.t.Helper()
	marker := harness.Pod("marker", "")
	if kind == "jobs" {
		marker = harness.Job("marker", "").With("spec: {suspend: true}")
	}
	marker = e.Create(marker.With("metadata: {name: null, generateName: marker-, labels: null}"))
	isMarker := func(c harness.Change) bool { return c.GetUID() == marker.GetUID() }
	e.Until("the record has caught up", func() bool { return slices.ContainsFunc(r.Changes(), isMarker) })
	return slices.DeleteFunc(r.Changes(), func(c harness.Change) bool { return c.GetLabels()[childLabel] == "" })
}

// expectCreated compares a label of every object that has been created, in order.
func (e env) expectCreated(r *harness.Recorder, kind, label string, want ...string) {
	e.t.Helper()
	var got []string
	for _, c := range e.changes(r, kind) {
		if c.Type == watch.Added {
			got = append(got, c.GetLabels()[label])
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		e.t.Errorf("%s created (-want +got):\n%s", kind, diff)
	}
}

// mostAtOnce returns the largest number of objects that were ever unfinished together.
func mostAtOnce(changes []harness.Change) (most int) {
	unfinished := map[string]bool{}
	for _, c := range changes {
		if unfinished[string(c.GetUID())] = true; c.Type == watch.Deleted || finished(c.Object) {
			delete(unfinished, string(c.GetUID()))
		}
		most = max(most, len(unfinished))
	}
	return most
}

// run is an entry of a RunHistory, as users read it.
type run struct {
	Child, Item, LastSuccess, LastFailure, LastDuration, Reason string
	Tries, FailuresInARow                                       int
	Current                                                     *struct{ Stage string }
}

// runs returns the runs of the namespace's one history by item, or else by child.
func (e env) runs() map[string]run {
	e.t.Helper()
	runs := map[string]run{}
	for _, o := range e.List("runhistories", "") {
		var history struct{ Runs []run }
		o.Into(&history)
		for _, r := range history.Runs {
			if r.Item == "" {
				r.Item = r.Child
			}
			runs[r.Item] = r
		}
	}
	return runs
}

func envOf(spec corev1.PodSpec) map[string]string {
	values := map[string]string{}
	for _, variable := range spec.Containers[0].Env {
		values[variable.Name] = variable.Value
	}
	return values
}

func podSpec(o harness.Object) corev1.PodSpec {
	var p corev1.Pod
	o.Into(&p)
	return p.Spec
}
