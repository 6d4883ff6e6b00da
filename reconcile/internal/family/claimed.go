package family

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// This file finds what Metacontroller's rules show a hook: the objects that a
// parent may claim, and the related ones.

var (
	secrets    = schema.GroupKind{Kind: "Secret"}
	namespaces = watch.Resource{Version: "v1", Kind: "Namespace", Plural: "namespaces", HasStatus: true}
)

// claimable returns the objects that a parent controls, and the orphans that its selector matches.
func (w World) claimable(parent *parentkind.Parent, wants *Wants) (rows []*index.Child) {
	selector, err := parent.ClaimSelector()
	for _, kind := range parent.Kind.HookKinds {
		for _, namespace := range placesOf(parent) {
			if kind.Namespaced != (namespace != "") {
				continue
			}
			// A Secret is merged with its data, whether or not the hook may see them.
			s := Selection{Kinds: []watch.Resource{kind}, Namespace: namespace, Whole: true, SecretData: kind.GroupKind() == secrets, Owner: parent.UID}
			rows = append(rows, withController(w.Select(s, wants), parent.UID)...)
			if s.Owner, s.Selector = "", selector; err == nil {
				rows = append(rows, withController(w.Select(s, wants), "")...)
			}
		}
	}
	return rows
}

func withController(rows []*index.Child, uid types.UID) []*index.Child {
	return slices.DeleteFunc(rows, func(row *index.Child) bool {
		controller, _ := row.Controller()
		return controller.UID != uid
	})
}

// reachOf returns a parent's own namespace and its childNamespaces, as far as they are watched.
func reachOf(parent *parentkind.Parent) []string {
	switch all := slices.Contains(parent.ChildNamespaces, watch.AllNamespaces); {
	case all && len(parent.Kind.Namespaces) == 0:
		return []string{watch.AllNamespaces}
	case all:
		return parent.Kind.Namespaces
	}
	listed := slices.Compact(slices.Sorted(slices.Values(append([]string{parent.Namespace}, parent.ChildNamespaces...))))
	return slices.DeleteFunc(listed, func(namespace string) bool { return namespace == "" || !parent.Reaches(namespace) })
}

// Relation is one question of a customize hook. An object must meet each part that is set.
type Relation struct {
	Kind watch.Resource
	// Namespace is one that the parent reaches. Empty, it stands for all of those.
	Namespace                   string
	Names                       []string
	Selector, NamespaceSelector labels.Selector
}

// Related is the answer to a customize hook's questions.
type Related struct {
	Kinds []watch.Resource
	Rows  []*index.Child
	// Filling is true while a first list is under way, and Blind is set for as long
	// as Rows may be incomplete.
	Filling bool
	Blind   *Blindness
}

// Relate returns the view with the objects that are related to its parent.
func (v *View) Relate(relations []Relation) *View {
	if len(relations) == 0 {
		return v
	}
	next, wants := *v, Wants{}
	for _, r := range relations {
		next.Related.Kinds = append(next.Related.Kinds, r.Kind)
		next.Related.Rows = append(next.Related.Rows, v.World.related(v.Parent, r, &wants)...)
	}
	next.Related.Filling, next.Related.Blind = v.World.Filling(wants), v.World.Unseen(wants, func(schema.GroupKind) bool { return true })
	next.Wants = Wants{Sources: slices.Concat(v.Wants.Sources, wants.Sources), Subjects: slices.Concat(v.Wants.Subjects, wants.Subjects)}
	return &next
}

func (w World) related(parent *parentkind.Parent, r Relation, wants *Wants) (rows []*index.Child) {
	places := []string{r.Namespace}
	if r.Kind.Namespaced && r.Namespace == "" {
		places = reachOf(parent)
	}
	s := Selection{Kinds: []watch.Resource{r.Kind}, Selector: r.Selector, Whole: true, SecretData: r.Kind.GroupKind() == secrets && parent.Kind.Hook().SecretData}
	for _, s.Namespace = range places {
		if len(r.Names) == 0 {
			rows = append(rows, w.Select(s, wants)...)
		}
		for _, s.Name = range r.Names {
			rows = append(rows, w.Select(s, wants)...)
		}
	}
	if r.NamespaceSelector == nil {
		return rows
	}
	chosen := map[string]bool{}
	for _, row := range w.Select(Selection{Kinds: []watch.Resource{namespaces}, Selector: r.NamespaceSelector}, wants) {
		chosen[row.Name] = true
	}
	return slices.DeleteFunc(rows, func(row *index.Child) bool { return !chosen[row.Namespace] })
}
