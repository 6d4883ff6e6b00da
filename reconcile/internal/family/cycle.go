package family

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/parentkind"
)

// Cycle returns the way from a parent, up through its own parents, back to
// itself, or nil. It walks up because a parent has one parent for each label,
// and any number of children.
func (w World) Cycle(start *parentkind.Parent) []string {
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
		for _, kind := range w.Kinds {
			if above := w.countedBy(kind, obj); above != nil {
				if cycle := climb(above, path); cycle != nil {
					return cycle
				}
			}
		}
		return nil
	}
	return climb(start.Object, nil)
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
	if above.Namespace != obj.Namespace {
		if parent, err := kind.Read(above); err != nil || !w.scope(parent).Admits(obj.Namespace) {
			return nil
		}
	}
	return above
}
