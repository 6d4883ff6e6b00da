package inspect

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// addMemberships says whose child the object is. One that is surely no parent is
// shown as the first parent that counts it sees it.
func (l *look) addMemberships(ctx context.Context, sight *Sight, resource watch.Resource, object metav1.Object) error {
	add := func(m Membership, node *Node, err error) error {
		switch first := len(sight.Memberships) == 0; {
		case node == nil || !first || sight.Family != nil || sight.Reason == reasonUnreadable:
		case m.Counted:
			sight.Node = node
		default:
			sight.Ignored, sight.Leftover = node.Ignored, node.Leftover
		}
		sight.Memberships = append(sight.Memberships, m)
		return err
	}
	for _, kind := range l.setup.Kinds {
		if _, labelled := object.GetLabels()[kind.Label]; labelled {
			if err := add(l.membership(ctx, kind, resource, object)); err != nil {
				return err
			}
		}
	}
	for _, parent := range l.selectingParents(object.GetNamespace()) {
		if parent.UID == object.GetUID() || family.Includes(parent, object) || family.StandingOf(parent, resource.GroupKind(), object) == index.Outside {
			continue
		}
		if err := add(l.selection(ctx, parent, resource, object)); err != nil {
			return err
		}
	}
	if len(sight.Memberships) == 0 && sight.Family == nil && sight.NotParent == "" && len(l.setup.Kinds) > 0 {
		sight.Memberships = []Membership{{Because: l.unlabelled(object)}}
	}
	return nil
}

// selectingParents returns those with a selector or `owned` that may reach into a namespace.
func (l *look) selectingParents(namespace string) (parents []*parentkind.Parent) {
	for _, kind := range l.setup.Kinds {
		parents = slices.AppendSeq(parents, l.world().Selecting(kind, namespace))
	}
	return parents
}

// selection is membership for a parent whose selector or `owned` the object meets.
func (l *look) selection(ctx context.Context, parent *parentkind.Parent, resource watch.Resource, object metav1.Object) (Membership, *Node, error) {
	m := Membership{Parent: new(refOf(parent.Object.Kind, parent.NamespacedName))}
	node, err := l.place(ctx, &m, parent, object, "it "+parent.Selection(), "which is counted in its stead")
	if kind := resource.GroupKind(); node == nil && !parent.Kind.Covers(kind) {
		m.Because = fmt.Sprintf("that parent does not look at the kind %s, though it %s", kind, parent.Selection())
	}
	return m, node, err
}

func (l *look) unlabelled(object metav1.Object) string {
	because := "it has no label " + v1alpha1.LabelParent
	if l.gap(config.ParentKinds.GroupKind(), "") != nil {
		because += " (the labels of ParentKinds are not known, as you cannot list them)"
	} else if len(l.setup.Kinds) > 1 {
		because += ", nor that of a ParentKind"
	}
	if len(l.selectingParents(object.GetNamespace())) > 0 {
		because += ", and no parent selects it"
	}
	if controller := metav1.GetControllerOf(object); controller != nil {
		because += fmt.Sprintf("; ask about its controller, %s/%s", controller.Kind, controller.Name)
	}
	return because
}

// membership also returns the object's node, if the family has one.
func (l *look) membership(ctx context.Context, kind *parentkind.Kind, resource watch.Resource, object metav1.Object) (Membership, *Node, error) {
	ref := index.ParentRefOf(object.GetNamespace(), object.GetLabels(), kind.Label)
	key := types.NamespacedName{Name: ref.Value}
	if kind.Resource.Namespaced {
		key.Namespace = ref.Namespace
	}
	l.wanted.add(&l.wanted.namespaces, key.Namespace)
	if named := l.world().ParentOf(kind, ref); named != nil {
		key.Name = named.Name
	}
	m := Membership{Parent: new(refOf(kind.Resource.GroupKind(), key))}
	parent, notParent := l.parent(kind.Resource.GroupKind(), key)
	switch {
	case ref.Value == "":
		m.Parent, m.Because = nil, "its label "+kind.Label+" is empty"
	case kind.Resource.Namespaced && key.Namespace == "":
		m.Because = "it is cluster-scoped, and lacks the label " + v1alpha1.LabelParentNamespace
	case parent == nil:
		m.Because = notParent.Error()
	case !index.CanBeChild(resource.GroupKind()):
		m.Because = "its kind only copies the labels of other objects"
	case !kind.Watched[resource.GroupKind()]:
		m.Because = "its kind is not among the childKinds of ParentKind " + kind.Name()
	case parent.UID == object.GetUID() && kind.Source != nil:
		m.Because = "it is the parent itself"
	}
	if m.Because != "" {
		return m, nil, nil
	}

	node, err := l.place(ctx, &m, parent, object, "it has the label "+kind.Label+"="+ref.Value, "which has the same label and is counted in its stead")
	return m, node, err
}

// place looks for the object in a parent's family, and words its membership: by
// its tie to the parent if it counts, and by its ancestor's if that does.
func (l *look) place(ctx context.Context, m *Membership, parent *parentkind.Parent, object metav1.Object, tie, ancestorsTie string) (*Node, error) {
	l.views = map[types.UID]*family.View{}
	root, err := l.root(ctx, parent)
	if err != nil {
		return nil, err
	}
	var path []*Node
	for i := 0; path == nil && i < len(root.Children); i++ {
		path = root.Children[i].find(func(n *Node) bool { return n.uid == object.GetUID() })
	}
	if path == nil {
		m.Because = "no list that you may make shows it"
		return nil, nil
	}
	top, node := path[0], path[len(path)-1]
	switch {
	case node.Ignored != "":
		m.Because = node.Ignored
	case top.Ignored != "":
		m.Because = fmt.Sprintf("it descends from %s, which is not counted either: %s", top, top.Ignored)
	case node != top:
		m.Because = fmt.Sprintf("it descends from %s, %s", top, ancestorsTie)
	case node.Step != nil:
		m.Counted, m.Because = true, "it is the declared child "+node.Step.String()
	default:
		m.Counted, m.Because = true, tie
	}
	return node, nil
}
