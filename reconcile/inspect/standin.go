package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/rollup"
	"brood.dev/brood/watch"
)

// Objects that have no parent are given a stand-in, which exists only here. They
// are then a family like any other, judged and explained by the controller's code.

// standIn returns a Parent of the query's namespace, whose selector would cover every kind.
func (l *look) standIn(kind, name string) (*parentkind.Parent, error) {
	program, err := parentkind.Compile(nil)
	binding := parentkind.Binding{Resource: watch.Resource{Kind: kind, Namespaced: true}, Watched: parentkind.KindSet{}}
	binding.Explains, binding.Selectable = true, l.childKinds(l.allKinds())
	for _, resource := range binding.Selectable {
		binding.Watched[resource.GroupKind()] = true
	}
	return &parentkind.Parent{
		Object: &index.Object{Kind: binding.Resource.GroupKind(), NamespacedName: types.NamespacedName{Namespace: l.query.Namespace, Name: name}, UID: standInUID},
		Kind:   &parentkind.Kind{Binding: binding, Program: program}, Selected: true, Declaration: &v1alpha1.Declaration{},
	}, err
}

// sumUp returns what a stand-in's children come to, once those that are parents have been judged.
func sumUp(info *ParentInfo, view *family.View, children []*Node) v1alpha1.Summary {
	nodes := make(map[Ref]*Node, len(children))
	for _, child := range children {
		nodes[child.Ref] = child
		// A stand-in has no status to lag, so its children's are what a wait must go by.
		info.Lagging = info.Lagging || child.Family != nil && child.Family.Lagging
	}
	judged := *view
	judged.Members = slices.Clone(view.Members)
	for i := range judged.Members {
		m := &judged.Members[i]
		if n := nodes[Ref{m.Kind.Group, m.Kind.Kind, m.Namespace, m.Name}]; n.Family != nil || n.Reason == reasonUnreadable {
			m.State, m.Reason, m.Message, m.Via = health.State(n.State), n.Reason, n.Message, nil
		}
	}
	report, _ := decide.Report(&judged, nil)
	return report.Summary
}

func (l *look) allKinds() (kinds []schema.GroupKind) {
	for _, resource := range l.setup.Catalog.Resources() {
		kinds = append(kinds, resource.GroupKind())
	}
	return kinds
}

// childKinds returns those of some kinds that can be children in a namespace.
func (l *look) childKinds(kinds []schema.GroupKind) (resources []watch.Resource) {
	for _, kind := range kinds {
		if resource, served := l.setup.Catalog.Preferred(kind); served && resource.Namespaced && index.CanBeChild(kind) && kind != family.HistoryKind.GroupKind() {
			resources = append(resources, resource)
		}
	}
	return resources
}

// selected returns the family of the query's selector.
func (l *look) selected(ctx context.Context) (*Node, error) {
	parent, err := l.standIn("Selector", l.query.Selector.String())
	if err != nil {
		return nil, err
	}
	parent.Selector = l.query.Selector
	return l.root(ctx, parent)
}

// named returns the family of some objects and of all that they own. Each is a
// child, whatever owns it and whether or not it exists.
func (l *look) named(ctx context.Context, name string, refs []Ref) (*Node, error) {
	parent, err := l.standIn("File", name)
	if err != nil {
		return nil, err
	}
	parent.ChildNamespaces = []string{watch.AllNamespaces}
	s := search{look: l, world: l.world(), filters: map[watch.Source]filter{}}
	var rows []*index.Child
	var absent []rollup.Member
	for _, ref := range l.scoped(refs) {
		if row, instead := s.find(ctx, ref); row != nil {
			rows = append(rows, row)
		} else {
			absent = append(absent, instead)
		}
	}
	for _, row := range rows {
		rows = s.addDescendants(rows, row)
	}
	view := *s.world.ViewOf(parent, rows, s.wants, nil)
	// Each object says for itself whether it can be read. A kind that it might own does not make it Unknown.
	view.Members, view.Blind = append(view.Members, absent...), nil
	l.wanted.open(view.Wants, s.filters)
	return l.rootOf(ctx, &view)
}

// scoped drops the namespaces of cluster-scoped objects, and then repeats.
func (l *look) scoped(refs []Ref) (distinct []Ref) {
	seen := map[Ref]bool{}
	for _, ref := range refs {
		if resource, served := l.setup.Catalog.Preferred(ref.GroupKind()); served && !resource.Namespaced {
			ref.Namespace = ""
		}
		if !seen[ref] {
			seen[ref], distinct = true, append(distinct, ref)
		}
	}
	return distinct
}

// search finds rows, and notes how little the server need send for that.
type search struct {
	*look
	world   family.World
	wants   family.Wants
	filters map[watch.Source]filter
}

// narrow lets a source be filtered for as long as all who read it want the same.
func (s *search) narrow(source watch.Source, f filter) {
	if other, shared := s.filters[source]; shared && other != f {
		f = filter{}
	}
	s.filters[source] = f
}

// find returns an object's row, or else the member that stands for it.
func (s *search) find(ctx context.Context, ref Ref) (*index.Child, rollup.Member) {
	m := rollup.Member{Kind: ref.GroupKind(), Namespace: ref.Namespace, Name: ref.Name, State: health.Pending, Reason: reasonNotFound, Message: "it does not exist"}
	if ref.Namespace != "" {
		m.Message += " in namespace " + ref.Namespace
	}
	resource, served := s.setup.Catalog.Preferred(m.Kind)
	if !served {
		doubts := s.setup.Catalog.Doubts()
		if cause := cmp.Or(doubts[m.Kind.Group], doubts[watch.AllGroups]); cause != "" {
			m.State, m.Reason, m.Message = health.Unknown, reasonUnreadable, fmt.Sprintf("cannot read %s: %s", m.Kind, cause)
			return nil, m
		}
		m.Message += ", and the server has no kind " + m.Kind.String()
		return nil, m
	}
	rows := s.world.Select(family.Selection{Kinds: []watch.Resource{resource}, Namespace: ref.Namespace, Name: ref.Name, Whole: true}, &s.wants)
	source := s.wants.Sources[len(s.wants.Sources)-1]
	s.narrow(source, filter{fields: fields.OneTermEqualSelector("metadata.name", ref.Name).String()})
	if blind := s.world.Unseen(family.Wants{Sources: []watch.Source{source}}, func(schema.GroupKind) bool { return true }); blind != nil {
		reason, err := reasonUnreadable, blind.Err()
		if opened := s.world.Opened(source); opened != nil && opened.State == watch.Forbidden {
			if rows, err = s.get(ctx, resource, source, ref); apierrors.IsForbidden(err) {
				reason, err = reasonForbidden, blind.Err()
			}
		}
		if err != nil {
			s.needed[m.Kind] = true
			m.State, m.Reason, m.Message = health.Unknown, reason, err.Error()
			return nil, m
		}
	}
	if len(rows) == 0 {
		return nil, m
	}
	row := *rows[0]
	row.Owners, row.Replaced = nil, false
	s.objects[row.UID] = row.JSON
	return &row, m
}

// get reads the row that a source would have, if any, for a user who may read
// an object but not watch its kind.
func (s *search) get(ctx context.Context, resource watch.Resource, source watch.Source, ref Ref) ([]*index.Child, error) {
	object, err := s.live.Get(ctx, resource, types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	projection := s.setup.Unlabelled(resource, source.Use)
	return []*index.Child{projection.Child(asBrought(projection.OnDemandSpec(source), object))}, nil
}

// Why a named object has no row.
const (
	reasonNotFound   = "NotFound"
	reasonUnreadable = "Unreadable"
	reasonForbidden  = "Forbidden"
)

// addDescendants looks for a workload's among the kinds that it makes, by its own
// selector, and for a custom resource's among all.
func (s *search) addDescendants(rows []*index.Child, top *index.Child) []*index.Child {
	kinds, own := family.KindsBelow(top.Resource.GroupKind()), filter{}
	switch _, notParent := s.parent(top.Resource.GroupKind(), types.NamespacedName{Namespace: top.Namespace, Name: top.Name}); {
	case top.Namespace == "":
		return rows
	case s.isParentKind(top.Resource.GroupKind()) && !errors.Is(notParent, errLeftAlone):
		return rows // it has a family of its own
	case !scheme.Scheme.Recognizes(top.Resource.GroupVersionKind()):
		kinds = s.allKinds()
	default:
		own.labels = podSelectorOf(top)
	}
	below := family.Selection{Kinds: s.childKinds(kinds), Namespace: top.Namespace, Owner: top.UID}
	for _, kind := range below.Kinds {
		for _, use := range []string{index.ForSelection, index.ForCauses} {
			s.narrow(watch.Source{Kind: kind.GroupKind(), Version: kind.Version, Namespace: top.Namespace, Use: use}, own)
		}
	}
	var owned []*index.Child
	for _, row := range s.world.Select(below, &s.wants) {
		if controller, controlled := row.Controller(); controller.UID == top.UID {
			owned = append(owned, row)
		} else if !controlled {
			// Many operators mark none of their references as the controller's.
			adopted := *row
			adopted.Owners = []index.Owner{{Group: top.Resource.Group, Kind: top.Resource.Kind, Name: top.Name, UID: top.UID, Controller: true}}
			owned = append(owned, &adopted)
		}
	}
	have := map[types.UID]bool{}
	for _, row := range rows {
		have[row.UID] = true
	}
	return append(rows, slices.DeleteFunc(s.world.WithDescendants(below, owned, &s.wants), func(row *index.Child) bool { return have[row.UID] })...)
}

// podSelectorOf returns "" for a workload that has no LabelSelector.
func podSelectorOf(row *index.Child) string {
	var workload struct {
		Spec struct {
			Selector *metav1.LabelSelector `json:"selector"`
		} `json:"spec"`
	}
	if utiljson.Unmarshal(row.JSON, &workload) != nil || workload.Spec.Selector == nil {
		return ""
	}
	selector, err := metav1.LabelSelectorAsSelector(workload.Spec.Selector)
	if err != nil {
		return ""
	}
	return selector.String()
}

// object returns the node of one object that is no parent, and its metadata.
func (l *look) object(ctx context.Context, ref Ref) (*Node, metav1.Object, error) {
	top, err := l.named(ctx, ref.String(), []Ref{ref})
	if err != nil {
		return nil, nil, err
	}
	node := top.Children[0]
	switch {
	case node.uid != "":
		object := &metav1.PartialObjectMetadata{}
		return node, object, utiljson.Unmarshal(l.objects[node.uid], object)
	case node.Reason == reasonNotFound:
		return nil, nil, l.missing(ref.GroupKind(), types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
	case node.Reason == reasonUnreadable && l.seen:
		return node, nil, nil // the server may come back
	}
	return nil, nil, fmt.Errorf("%s: %s", ref, node.Message)
}
