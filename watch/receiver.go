package watch

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
)

// pageSize bounds the whole objects held during a list that is not streamed.
const pageSize = 500

// item is an object of a list, shrunk while the rest of the list arrives.
type item[R any] struct {
	name     types.NamespacedName
	record   R
	admitted bool
}

func (i *item[R]) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (i *item[R]) DeepCopyObject() runtime.Object   { return i }

func (s *stream[R]) shrink(received any) (*item[R], error) {
	obj, err := s.spec.object(received)
	if err != nil {
		return nil, err
	}
	shrunk := &item[R]{name: nameOf(obj), admitted: s.store.admits(obj.GetNamespace())}
	if shrunk.admitted {
		shrunk.record = s.spec.Project(obj)
	}
	return shrunk, nil
}

func (s Spec[R]) object(received any) (Object, error) {
	obj, ok := received.(Object)
	if !ok {
		return nil, fmt.Errorf("the server sent a %T for a %s", received, s.Resource.GroupKind())
	}
	return obj, nil
}

func nameOf(obj metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

// list reads the source in consistent pages, whatever the Reflector asks for.
// Unlike the Reflector's own pager, this one never asks for the whole list at
// once. It runs on a goroutine of its own, for which the Reflector waits.
func (s *stream[R]) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	s.abandonStreamedList()
	pages := pager.ListPager{PageSize: pageSize, PageFn: s.shrunkPage}
	list, _, err := pages.List(ctx, s.spec.narrow(metav1.ListOptions{}))
	return list, err
}

func (s *stream[R]) shrunkPage(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	page, err := s.set.client.list(ctx, s.spec.query(), options)
	if err != nil {
		return nil, err
	}
	position, err := meta.ListAccessor(page)
	if err != nil {
		return nil, err
	}
	list := &metainternalversion.List{ListMeta: metav1.ListMeta{ResourceVersion: position.GetResourceVersion(), Continue: position.GetContinue()}}
	return list, meta.EachListItem(page, func(obj runtime.Object) error {
		shrunk, err := s.shrink(obj)
		list.Items = append(list.Items, shrunk)
		return err
	})
}

// receiver is a stream in the shape of a Reflector's store.
type receiver[R Record[R]] struct {
	*stream[R]
}

var (
	_ cache.TransformingStore      = receiver[definition]{}
	_ cache.ReflectorBookmarkStore = receiver[definition]{}
)

func (r receiver[R]) Add(obj any) error { return r.Update(obj) }

func (r receiver[R]) Update(obj any) error {
	r.heard()
	shrunk, err := r.shrink(obj)
	if err == nil && shrunk.admitted {
		r.store.put(shrunk.name, shrunk.record)
	}
	return err
}

func (r receiver[R]) Delete(obj any) error {
	r.heard()
	deleted, err := meta.Accessor(obj)
	if err == nil {
		r.store.remove(nameOf(deleted))
	}
	return err
}

func (r receiver[R]) Replace(items []any, _ string) error {
	listed := map[types.NamespacedName]R{}
	for _, received := range items {
		shrunk, ok := received.(*item[R])
		if !ok {
			return fmt.Errorf("the list of %s holds a %T", r.spec.Resource.GroupKind(), received)
		}
		if !isNone(shrunk.record) {
			listed[shrunk.name] = shrunk.record
		}
	}
	r.endList()
	if r.arriving != nil {
		r.arriving = nil
		r.heard()
	} else if state := r.store.current(); state.failing() {
		// The fault may lie in watching, which has yet to succeed.
		r.store.replace(listed, state)
		return nil
	}
	r.succeed()
	r.store.replace(listed, Live)
	return nil
}

// Transformer shrinks the objects of a streamed list as they arrive.
func (r receiver[R]) Transformer() cache.TransformFunc {
	return func(obj any) (any, error) {
		if shrunk, ok := obj.(*item[R]); ok {
			return shrunk, nil
		}
		shrunk, err := r.shrink(obj)
		if err == nil {
			r.arrived(shrunk.name)
		}
		return shrunk, err
	}
}

func (r receiver[R]) Bookmark(string) error {
	r.heard()
	return nil
}

func (r receiver[R]) Resync() error { return nil }
