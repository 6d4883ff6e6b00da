package family

import (
	"errors"
	"fmt"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/parentkind"
)

var errOverQuota = fmt.Errorf("this and the older Parents of its namespace pass the limit of %d MiB as JSON: delete or shrink some", index.MaxNamespaceBytes>>20)

// ErrNotHeld says that the index has only a stub of a parent that is within its namespace's limit.
var ErrNotHeld = errors.New("its spec was not held in memory, as its namespace was at its limit")

// Read decodes a parent. One that is past its namespace's limit is invalid, and its spec is not read.
func (w World) Read(kind *parentkind.Kind, obj *index.Object) (*parentkind.Parent, error) {
	if !w.OverQuota(obj) {
		if obj.Stub {
			return nil, ErrNotHeld
		}
		return kind.Read(obj)
	}
	parent, err := kind.Read(obj.AsStub())
	if err == nil {
		parent.Invalid = errOverQuota
	}
	return parent, err
}
