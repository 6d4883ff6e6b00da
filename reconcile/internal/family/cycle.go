package family

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/rollup"
)

// Cycle returns the way from the parent, up through its own parents, back to
// itself, or nil. It walks up because a parent has few parents, and any number of children.
func (v *View) Cycle() []string {
	w, start := v.World, v.Parent
	selectors := v.selectorsAbove()
	visited := map[types.UID]bool{}
	var climb func(obj *index.Object, path []string) []string
	climb = func(obj *index.Object, path []string) []string {
		path = append(slices.Clip(path), obj.Kind.Kind+"/"+obj.Name)
		if obj.UID == start.UID && len(path) > 1 {
			return path
		}
		if visited[obj.UID] {
			return nil
		}
		visited[obj.UID] = true
		var parents []*index.Object
		for _, kind := range w.Kinds {
			if above := w.countedBy(kind, obj); above != nil {
				parents = append(parents, above)
			}
		}
		for _, above := range append(parents, selectors(obj)...) {
			if cycle := climb(above, path); cycle != nil {
				return cycle
			}
		}
		return nil
	}
	return climb(start.Object, nil)
}

// selectorsAbove returns a function that finds the parents which select an object.
// That decodes every parent that might, so it is done only for a family with a parent in it.
func (v *View) selectorsAbove() func(*index.Object) []*index.Object {
	w := v.World
	nested := slices.ContainsFunc(v.Members, func(m rollup.Member) bool {
		return slices.ContainsFunc(w.Kinds, func(kind *parentkind.Kind) bool { return kind.Resource.GroupKind() == m.Kind })
	})
	selecting := map[string][]*parentkind.Parent{}
	return func(obj *index.Object) (parents []*index.Object) {
		if !nested {
			return nil
		}
		if _, read := selecting[obj.Namespace]; !read {
			selecting[obj.Namespace] = w.selectingNested(obj.Namespace)
		}
		for _, parent := range selecting[obj.Namespace] {
			if parent.UID != obj.UID && slices.ContainsFunc(selectionsOf(parent), func(s Selection) bool { return w.selects(s, obj) }) {
				parents = append(parents, parent.Object)
			}
		}
		return parents
	}
}

// selectingNested returns the parents that may select another parent in a namespace.
func (w World) selectingNested(namespace string) (parents []*parentkind.Parent) {
	for _, kind := range w.Kinds {
		if !slices.ContainsFunc(w.Kinds, func(other *parentkind.Kind) bool { return kind.Covers(other.Resource.GroupKind()) }) {
			continue
		}
		for parent := range w.Selecting(kind, namespace) {
			parent.Content, parent.Declaration = nil, nil // there may be many
			parents = append(parents, parent)
		}
	}
	return parents
}

func (w World) selects(s Selection, obj *index.Object) bool {
	for _, kind := range s.Kinds {
		if kind.GroupKind() == obj.Kind {
			for row := range w.Selectable(s.sourceOf(kind), obj.NamespacedName) {
				return s.matches(row)
			}
		}
	}
	return false
}

// countedBy returns the parent of the given kind that obj is a child of, or nil.
func (w World) countedBy(kind *parentkind.Kind, obj *index.Object) *index.Object {
	ref := index.ParentRefOf(obj.Namespace, obj.Labels, kind.Label)
	if ref.Value == "" || !kind.Watched[obj.Kind] {
		return nil
	}
	above := w.ParentOf(kind, ref)
	// Other kinds often carry the label of their own children, and mean nothing by it.
	if above == nil || above.UID == obj.UID && kind.Source != nil {
		return nil
	}
	// Every Parent is a parent and admits its own namespace, so its spec, which may be large, is not decoded.
	if kind.Source == nil && above.Namespace == obj.Namespace {
		return above
	}
	if parent := asParent(kind, above); parent == nil || !w.scope(parent).Admits(obj.Namespace) {
		return nil
	}
	return above
}

// asParent returns nil for an object that its kind leaves alone, or cannot read.
func asParent(kind *parentkind.Kind, obj *index.Object) *parentkind.Parent {
	if parent, err := kind.Read(obj); err == nil && parent.Selected {
		return parent
	}
	return nil
}
