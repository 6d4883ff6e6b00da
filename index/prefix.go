package index

import (
	"iter"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ObjectsWithPrefix returns the objects of one kind and namespace whose names start alike.
func (s Snapshot) ObjectsWithPrefix(kind schema.GroupKind, namespace, prefix string) iter.Seq[*Object] {
	return func(yield func(*Object) bool) {
		found, err := s.txn.Get(objectTable, byKey, append(key(kind.Group, kind.Kind, namespace), prefix...))
		must(err)
		for {
			if row, ok := found.Next().(*Object); !ok || !yield(row) {
				return
			}
		}
	}
}
