package rebuild

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/lru"

	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
)

const (
	keptExpansions = 128
	// A smaller expansion is cheaper to make again than to keep for every parent.
	fewestKeptInstances = 8
)

// Expansions saves rendering every child of a large parent on each of its
// turns. It changes no result, and is safe for concurrent use.
type Expansions struct {
	byParent *lru.Cache
}

type expanded struct {
	input     string
	expansion *declare.Expansion
	err       error
}

// NewExpansions returns an empty cache.
func NewExpansions() *Expansions {
	return &Expansions{byParent: lru.New(keptExpansions)}
}

// InputDigest changes whenever the parent could declare anything else.
func InputDigest(parent *parentkind.Parent) string {
	return parent.Kind.Label + "/" + declare.InputDigest(parent.Declaration, &unstructured.Unstructured{Object: parent.Content})
}

func (c *Expansions) expand(parent *parentkind.Parent) (*declare.Expansion, error) {
	if c == nil {
		return Expand(parent)
	}
	if entry, ok := c.byParent.Get(parent.UID); ok && entry.(expanded).input == InputDigest(parent) {
		return entry.(expanded).expansion, entry.(expanded).err
	}
	expansion, err := Expand(parent)
	if err != nil || expansion.Len() >= fewestKeptInstances {
		c.byParent.Add(parent.UID, expanded{InputDigest(parent), expansion, err})
	}
	return expansion, err
}

// Expand returns what a parent declares.
func Expand(parent *parentkind.Parent) (*declare.Expansion, error) {
	workflow := parent.Kind.Workflow
	if workflow == nil {
		var err error
		if workflow, err = declare.Compile(parent.Declaration); err != nil {
			return nil, err
		}
	}
	return workflow.Expand(&unstructured.Unstructured{Object: parent.Content}, parent.Kind.Label)
}
