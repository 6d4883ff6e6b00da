package decide

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/watch"
)

// Anyone can label an object for a parent in another namespace, and give it any
// of Brood's labels, its finalizer and any owner.
func TestRowsThatAParentDoesNotAdmitChangeNoDecision(t *testing.T) {
	const spec = `{apiVersion: brood.dev/v1alpha1, kind: Parent, metadata: {namespace: home, name: web, uid: uid-web}, spec: {children: [
{name: a, job: {image: app}, forEach: {items: [1, 2]}, parallelism: 1, repeat: {every: 1h}}, {name: b, dependsOn: [a], job: {image: app}}]}}`
	unwatched := watch.Resource{Kind: "Secret", Namespaced: true}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := newFixture(t)
		f.kind.Resource.Version = "v1alpha1"
		web := f.parent("web", "", spec)
		web.Deleting = random.IntN(5) == 0
		decide := func() *Decision {
			parent, _ := f.kind.Read(web)
			return New(f.kind, Options{}).Decide(t.Context(), Input{View: f.world(0).View(parent, nil), Memory: &Memory{}})
		}
		for i := range random.IntN(4) {
			f.Apply(index.Put(randomRow(random, "home", oneOf(random, &pods, &jobs), i)))
		}
		before := decide()
		for i := range 4 {
			f.Apply(index.Put(randomRow(random, "away", oneOf(random, &pods, &jobs), 4+i)))
			f.Apply(index.Put(randomRow(random, "home", &unwatched, 8+i)))
		}
		after := decide()
		if !reflect.DeepEqual(before.Status, after.Status) || !reflect.DeepEqual(before.History, after.History) ||
			!slices.Equal(before.Warnings, after.Warnings) ||
			!slices.EqualFunc(before.Actions, after.Actions, func(a, b plan.Action) bool { return a.Verb == b.Verb && a.Ref == b.Ref }) {
			t.Fatalf("seed %d:\nbefore: %+v\nafter:  %+v", seed, before, after)
		}
	}
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomRow returns the nth of twelve rows that may own one another.
func randomRow(random *rand.Rand, namespace string, resource *watch.Resource, n int) *index.Child {
	key := oneOf(random, declare.Key{Child: "a", Item: "1"}, declare.Key{Child: "a", Item: "2"}, declare.Key{Child: "b"})
	return &index.Child{
		Parent:   index.ParentRef{Label: v1alpha1.LabelParent, Value: oneOf(random, "web", "uid-web"), Namespace: "home"},
		Resource: resource, Namespace: namespace, Name: fmt.Sprint("row-", n), UID: types.UID(strconv.Itoa(n)), Deleting: random.IntN(4) == 0,
		Owners: oneOf(random, nil,
			[]index.Owner{{Group: parents.Group, Kind: parents.Kind, Name: "web", UID: oneOf[types.UID](random, "uid-web", "earlier"), Controller: true}},
			[]index.Owner{{Group: jobs.Group, Kind: jobs.Kind, Name: "any", UID: types.UID(strconv.Itoa(random.IntN(12))), Controller: true}}),
		Declared: &index.Declared{Child: key.Child, Instance: key.ID("uid-web"), Try: random.Int32N(3), Held: random.IntN(2) == 0, Authored: true},
		Verdict:  health.Verdict{State: oneOf(random, health.Running, health.Succeeded, health.Failed, health.Degraded), Nature: health.RunOnce},
	}
}
