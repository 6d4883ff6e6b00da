package rollup

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/watch"
)

// ref reads "Kind.group/name". The name is the UID too.
func ref(text string) index.Owner {
	written, name, _ := strings.Cut(text, "/")
	kind := schema.ParseGroupKind(written)
	return index.Owner{Group: kind.Group, Kind: kind.Kind, Name: name, UID: types.UID(name), Controller: true}
}

// row reads "Kind.group/name State", and then the controller, if any.
func row(text string, changes ...func(*index.Child)) *index.Child {
	words := strings.Fields(text)
	self := ref(words[0])
	c := &index.Child{
		Resource: &watch.Resource{Group: self.Group, Kind: self.Kind}, Namespace: "home", Name: self.Name, UID: self.UID,
		Verdict: health.Verdict{State: health.State(words[1]), Reason: "Of-" + self.Name},
	}
	if len(words) > 2 {
		c.Owners = []index.Owner{ref(words[2])}
	}
	for _, change := range changes {
		change(c)
	}
	return c
}

func in(namespace string) func(*index.Child) {
	return func(c *index.Child) { c.Namespace = namespace }
}

func ownedBy(text string) func(*index.Child) {
	owner := ref(text)
	owner.Controller = false
	return func(c *index.Child) { c.Owners = append(c.Owners, owner) }
}

func scope(lookups map[types.UID]index.Lookup) Scope {
	s := Scope{
		Parent: &index.Object{
			Kind: schema.GroupKind{Kind: "Parent"}, UID: "web",
			NamespacedName: types.NamespacedName{Namespace: "home", Name: "web"},
		},
		ChildNamespaces: []string{"listed"}, Watched: map[schema.GroupKind]bool{}, Lookups: lookups,
	}
	for kind := range strings.FieldsSeq("Pod Job CronJob.batch Deployment ReplicaSet Parent") {
		s.Watched[schema.ParseGroupKind(kind)] = true
	}
	return s
}

var selections = map[string]struct {
	rows    []*index.Child
	lookups map[types.UID]index.Lookup
	want    string
}{
	"the topmost labelled object counts": {
		rows: []*index.Child{row("Job/j Running Parent/web"), row("Pod/p Failed Job/j")},
		want: "j=Running p:Descendant",
	},
	"the deepest trouble explains an ancestor": {
		rows: []*index.Child{
			row("Deployment/d Pending"), row("ReplicaSet/r Degraded Deployment/d"),
			row("Pod/p2 Degraded ReplicaSet/r"), row("Pod/p1 Degraded ReplicaSet/r"),
		},
		want: "d=Degraded<p1 p1:Descendant p2:Descendant r:Descendant",
	},
	"a Ready ancestor needs no explaining": {
		rows: []*index.Child{row("ReplicaSet/r Ready"), row("Pod/p Degraded ReplicaSet/r")},
		want: "p:Descendant r=Ready",
	},
	"a lookup settles an unknown controller": {
		rows: []*index.Child{row("Pod/a Ready Job/new"), row("Pod/b Ready Job/out"), row("Pod/c Ready Job/in"), row("Pod/d Ready Job/gone")},
		lookups: map[types.UID]index.Lookup{
			"out": {Standing: index.Outside}, "in": {Standing: index.Inside}, "gone": {Standing: index.Gone},
		},
		want: "a:Unsettled b=Ready c:Descendant d:Descendant",
	},
	"a controller of a kind that is not watched is looked through": {
		rows: []*index.Child{row("Deployment/d Pending"), row("Pod/a Degraded Other/mid"), row("Pod/b Ready Other/top"), row("Other/top Ready")},
		lookups: map[types.UID]index.Lookup{
			"mid": {Standing: index.Inside, Controller: ref("Deployment/d")}, "top": {Standing: index.Inside},
		},
		want: "a:Descendant b=Ready d=Degraded<a top:Unlisted",
	},
	"a controller that another namespace lacks is not gone": {
		rows:    []*index.Child{row("Pod/a Degraded Job/j"), row("Pod/copy Ready Job/j", in("listed"))},
		lookups: map[types.UID]index.Lookup{"j": {Standing: index.Gone, Namespace: "listed"}},
		want:    "a=Degraded copy:Descendant",
	},
	"another namespace's Job outdates none": {
		rows:    []*index.Child{row("Job/a Failed CronJob.batch/c"), row("Job/b Succeeded CronJob.batch/c", in("listed"))},
		lookups: map[types.UID]index.Lookup{"c": {Standing: index.Outside}},
		want:    "a=Degraded b=Succeeded",
	},
	"other namespaces must be listed": {
		rows: []*index.Child{row("Pod/a Ready", in("listed")), row("Pod/b Ready", in("other")), row("Pod/c Ready", in(""))},
		want: "a=Ready b:Foreign c=Ready",
	},
	"a predecessor's children and the parent itself do not count": {
		rows: []*index.Child{
			row("Job/j Failed Parent/web", func(c *index.Child) { c.Owners[0].UID, c.Owners[0].Controller = "earlier", false }),
			row("Pod/p Failed Job/j"), row("Parent/web Ready"), row("Pod/r Failed", func(c *index.Child) { c.Replaced = true }),
		},
		want: "j:Predecessor p:Descendant r:Replaced web:Itself",
	},
	"a CronJob is as good as its newest finished Job": {
		rows: []*index.Child{
			row("CronJob.batch/bad Ready"), row("Job/b1 Succeeded CronJob.batch/bad"), row("Job/b2 Failed CronJob.batch/bad"),
			row("CronJob.batch/good Ready"), row("Job/g2 Failed CronJob.batch/good"),
			row("Job/g1 Succeeded CronJob.batch/good", func(c *index.Child) { c.Created = 1 }),
		},
		want: "b1:Outdated b2:Descendant bad=Degraded<b2 g1:Descendant g2:Outdated good=Ready",
	},
	"an unlabelled CronJob's failure is Degraded": {
		rows:    []*index.Child{row("Job/j1 Failed CronJob.batch/c"), row("Job/j2 Failed CronJob.batch/c"), row("Job/j3 Running CronJob.batch/c")},
		lookups: map[types.UID]index.Lookup{"c": {Standing: index.Outside}},
		want:    "j1:Outdated j2=Degraded j3=Running",
	},
	"what a Pod of the family owns descends from it, though it is no controller": {
		rows: []*index.Child{
			row("Pod/p Ready"), row("Job/a Ready", ownedBy("Pod/p")), row("Job/b Ready Job/out", ownedBy("Pod/p")),
			row("Job/c Ready", ownedBy("Pod/new")), row("Job/d Ready", ownedBy("Pod/out")), row("Job/e Ready", ownedBy("Job/d")),
		},
		lookups: map[types.UID]index.Lookup{"out": {Standing: index.Outside}},
		want:    "a:Descendant b:Descendant c:Unsettled d=Ready e=Ready p=Ready",
	},
	"a reference from another namespace explains nothing": {
		rows:    []*index.Child{row("Deployment/d Pending"), row("Pod/p Degraded Deployment/d", in("listed"))},
		lookups: map[types.UID]index.Lookup{"d": {Standing: index.Gone}},
		want:    "d=Pending p:Descendant",
	},
	"owners that loop end": {
		rows: []*index.Child{row("Job/a Degraded Job/b"), row("Job/b Degraded Job/a")},
		want: "a:Descendant b:Descendant",
	},
}

func describe(f Family) string {
	var words []string
	for _, m := range f.Members {
		word := fmt.Sprint(m.Name, "=", m.State)
		if m.Via != nil {
			word += "<" + strings.TrimPrefix(m.Reason, "Of-")
		}
		words = append(words, word)
	}
	for _, other := range f.Others {
		words = append(words, fmt.Sprint(other.Row.Name, ":", other.Role))
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func TestWhoIsAChild(t *testing.T) {
	for name, test := range selections {
		if got := describe(Select(test.rows, scope(test.lookups))); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestPodBetweenCrashesKeepsItsWorkloadDegraded(t *testing.T) {
	rows := []*index.Child{row("ReplicaSet/r Ready"), row("Pod/p Ready ReplicaSet/r", func(c *index.Child) { c.Probation.Until = 100 })}
	s := scope(nil)
	s.Now = time.Unix(99, 0)
	if f := Select(rows, s); describe(f) != "p:Descendant r=Degraded<CrashLoopBackOff" || f.Expires.Unix() != 100 {
		t.Errorf("on probation: %s, until %v", describe(f), f.Expires)
	}
	s.Now = time.Unix(100, 0)
	if f := Select(rows, s); describe(f) != "p:Descendant r=Ready" || !f.Expires.IsZero() {
		t.Errorf("after it: %s, until %v", describe(f), f.Expires)
	}
}

func TestOrderOfKindsDoesNotChangeTheStatus(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for name, test := range selections {
		rows := slices.Clone(test.rows)
		for i := range 30 {
			kind, state := []string{"Pod", "Job", "Deployment"}[random.IntN(3)], []string{"Running", "Pending", "Ready"}[random.IntN(3)]
			rows = append(rows, row(fmt.Sprintf("%s/extra-%d %s", kind, i, state)))
		}
		want := Summarize(Select(rows, scope(test.lookups)).Members, Expectation{})
		for range 20 {
			random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			if diff := cmp.Diff(want, Summarize(Select(rows, scope(test.lookups)).Members, Expectation{})); diff != "" {
				t.Fatalf("%s, shuffled (-want +got):\n%s", name, diff)
			}
		}
	}
}
