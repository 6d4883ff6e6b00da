package config

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// cache keeps what was compiled from a spec for as long as the spec is in use.
// An unchanged spec so gives the very same value, which is how others tell.
type cache[T any] struct {
	previous, current map[string]compiled[T]
}

type compiled[T any] struct {
	value T
	err   error
}

// revision identifies a spec. Objects from files never change, but may share a name.
func revision(obj metav1.Object, position int) string {
	if obj.GetUID() == "" {
		return fmt.Sprintf("file/%d", position)
	}
	return fmt.Sprintf("%s/%d", obj.GetUID(), obj.GetGeneration())
}

func (c *cache[T]) get(revision string, compile func() (T, error)) (T, error) {
	entry, ok := c.previous[revision]
	if !ok {
		entry.value, entry.err = compile()
	}
	if c.current == nil {
		c.current = map[string]compiled[T]{}
	}
	c.current[revision] = entry
	return entry.value, entry.err
}

// sweep forgets what has not been asked for since the last sweep.
func (c *cache[T]) sweep() {
	c.previous, c.current = c.current, nil
}
