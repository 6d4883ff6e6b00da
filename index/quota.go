package index

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/watch"
)

// MaxNamespaceBytes bounds one namespace's Parents, as JSON without their statuses.
const MaxNamespaceBytes = 64 << 20

// Quota bounds the memory that one namespace's objects of a kind take. Once they
// reach MaxNamespaceBytes, those that arrive later are held as stubs. It is safe
// for concurrent use.
type Quota struct {
	mu   sync.Mutex
	held map[types.NamespacedName]int
	used map[string]int
}

// Spec returns the watch that keeps a kind's objects within the quota.
func (q *Quota) Spec(resource watch.Resource, namespace string) watch.Spec[Row] {
	spec := ObjectSpec(resource, namespace)
	spec.Project = func(obj watch.Object) Row {
		row := NewObject(obj)
		if !q.charge(row.NamespacedName, row.Size) {
			return row.AsStub()
		}
		return row
	}
	return spec
}

// Release gives back what a deleted object took.
func (q *Quota) Release(name types.NamespacedName) { q.charge(name, 0) }

// charge replaces what an object is charged, and reports whether that fits.
func (q *Quota) charge(name types.NamespacedName, size int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.held == nil {
		q.held, q.used = map[types.NamespacedName]int{}, map[string]int{}
	}
	others := q.used[name.Namespace] - q.held[name]
	fits := others+size <= MaxNamespaceBytes
	if q.held[name] = size; !fits || size == 0 {
		delete(q.held, name)
	}
	if q.used[name.Namespace] = others + q.held[name]; q.used[name.Namespace] == 0 {
		delete(q.used, name.Namespace)
	}
	return fits
}

// AsStub returns the object with only its status and the metadata that identifies it.
func (o *Object) AsStub() *Object {
	var whole watch.RawObject
	_ = whole.UnmarshalJSON(o.JSON) // the stub of what does not decode is empty
	whole.Labels, whole.Annotations, whole.OwnerReferences, whole.Finalizers = nil, nil, nil, nil
	maps.DeleteFunc(whole.Fields, func(name string, _ json.RawMessage) bool { return name != "status" })
	stub := *o
	stub.Stub, stub.Labels, stub.JSON = true, nil, encode(&whole)
	return &stub
}

// HasStubs reports whether some object of a kind in a namespace is held as a stub.
func (s Snapshot) HasStubs(kind schema.GroupKind, namespace string) bool {
	return first[*Object](s.txn, objectTable, byStub, kind.Group, kind.Kind, namespace) != nil
}

// ObjectsIn returns the objects of one kind in one namespace.
func (s Snapshot) ObjectsIn(kind schema.GroupKind, namespace string) iter.Seq[*Object] {
	return rows[*Object](s.txn, objectTable, byKey, kind.Group, kind.Kind, namespace)
}

// OverQuota reports whether an object and the older ones of its namespace pass the
// limit. Which objects are stubs depends on the order of their arrival; this does not.
func (s Snapshot) OverQuota(obj *Object) bool {
	if !s.HasStubs(obj.Kind, obj.Namespace) {
		return false
	}
	used := obj.Size
	for other := range s.ObjectsIn(obj.Kind, obj.Namespace) {
		if cmp.Or(cmp.Compare(other.Created, obj.Created), cmp.Compare(other.Name, obj.Name)) < 0 {
			used += other.Size
		}
	}
	return used > MaxNamespaceBytes
}

func (o *Object) stubKey() []byte {
	if !o.Stub {
		return nil
	}
	return o.key()
}
