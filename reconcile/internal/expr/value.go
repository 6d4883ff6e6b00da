package expr

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// nodeBytes stands for the punctuation or digits of one JSON value.
const nodeBytes = 3

func unwrap(value ref.Val) (_ ref.Val, present bool) {
	for {
		optional, ok := value.(*types.Optional)
		if !ok {
			return value, true
		}
		if !optional.HasValue() {
			return types.NullValue, false
		}
		value = optional.GetValue()
	}
}

// export copies a CEL value into a JSON-like one, within the output limits.
func (r *run) export(value ref.Val) (any, error) {
	value, _ = unwrap(value)
	switch value := value.(type) {
	case traits.Mapper:
		return r.exportMap(value)
	case traits.Lister:
		return r.exportList(value)
	}
	scalar, err := exportScalar(value)
	if err != nil {
		return nil, err
	}
	s, _ := scalar.(string)
	return scalar, r.emit(nodeBytes + len(s))
}

func (r *run) exportMap(value traits.Mapper) (any, error) {
	if r.maps++; r.maps > maxValueMaps {
		return nil, errValueMaps
	}
	out := map[string]any{}
	// In order, so that the same fault is always the one reported.
	for _, key := range sortedKeys(value) {
		name, ok := key.(types.String)
		if !ok {
			return nil, fmt.Errorf("a map's keys must be strings, not %s", key.Type().TypeName())
		}
		err := r.emit(nodeBytes + len(name))
		if err != nil {
			return nil, err
		}
		if out[string(name)], err = r.export(value.Get(key)); err != nil {
			return nil, err
		}
	}
	return out, r.emit(nodeBytes)
}

func (r *run) exportList(value traits.Lister) (any, error) {
	if err := r.emit(nodeBytes); err != nil {
		return nil, err
	}
	out := make([]any, 0, length(value))
	for elements := value.Iterator(); elements.HasNext() == types.True; {
		element, err := r.export(elements.Next())
		if err != nil {
			return nil, err
		}
		out = append(out, element)
	}
	return out, nil
}

func exportScalar(value ref.Val) (any, error) {
	switch value := value.(type) {
	case types.Null:
		return nil, nil
	case types.Bool, types.Int, types.String:
		return value.Value(), nil
	case types.Uint:
		if value <= math.MaxInt64 {
			return int64(value), nil
		}
	case types.Double:
		if f := float64(value); !math.IsNaN(f) && !math.IsInf(f, 0) {
			return f, nil
		}
	case types.Bytes:
		return base64.StdEncoding.EncodeToString(value), nil
	case types.Timestamp:
		return value.UTC().Format(time.RFC3339Nano), nil
	case types.Duration:
		return value.String(), nil
	case *types.Err:
		return nil, value
	}
	return nil, fmt.Errorf("the %s %v cannot be written as JSON", value.Type().TypeName(), value)
}

// Footprint estimates the bytes of memory that a JSON-like value takes.
func Footprint(value any) int {
	const slotBytes, mapBytes = 32, 320
	bytes := slotBytes
	switch value := value.(type) {
	case string:
		bytes += len(value)
	case []any:
		for _, element := range value {
			bytes += Footprint(element)
		}
	case map[string]any:
		bytes += mapBytes
		for key, element := range value {
			bytes += len(key) + Footprint(element)
		}
	}
	return bytes
}

// text is how a JSON-like value reads inside a string.
func text(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // export lets nothing through that JSON cannot hold
	return strings.TrimSuffix(out.String(), "\n")
}
