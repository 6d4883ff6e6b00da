package expr

import (
	"reflect"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// Entry is a map with further fields that appear only when they are named. Used
// whole, compared or looped over, it has its listed fields alone.
type Entry interface {
	// Listed returns the fields that the entry has when it is used whole.
	Listed() map[string]any
	// Field returns any one field, listed or not.
	Field(name string) (value any, ok bool)
}

// EntryValue returns an entry as a value for Vars. Nothing is read of it before
// an expression does, so a long list of entries costs little.
func EntryValue(entry Entry) any { return entryValue{entry} }

type entryValue struct{ Entry }

var _ traits.Mapper = entryValue{}

func (e entryValue) listed() traits.Mapper {
	return types.NewStringInterfaceMap(types.DefaultTypeAdapter, e.Listed())
}

func (e entryValue) Find(key ref.Val) (ref.Val, bool) {
	name, _ := key.(types.String)
	value, ok := e.Field(string(name))
	if !ok {
		return nil, false
	}
	return types.DefaultTypeAdapter.NativeToValue(value), true
}

func (e entryValue) Get(key ref.Val) ref.Val {
	if value, ok := e.Find(key); ok {
		return value
	}
	return types.NewErr("no such key: %v", key)
}

func (e entryValue) Contains(key ref.Val) ref.Val { return e.listed().Contains(key) }
func (e entryValue) Iterator() traits.Iterator    { return e.listed().Iterator() }
func (e entryValue) Size() ref.Val                { return e.listed().Size() }
func (e entryValue) Equal(other ref.Val) ref.Val  { return e.listed().Equal(other) }
func (e entryValue) ConvertToNative(t reflect.Type) (any, error) {
	return e.listed().ConvertToNative(t)
}
func (e entryValue) ConvertToType(t ref.Type) ref.Val { return e.listed().ConvertToType(t) }
func (e entryValue) Type() ref.Type                   { return types.MapType }
func (e entryValue) Value() any                       { return e.Listed() }
