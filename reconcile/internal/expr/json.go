package expr

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// fromJSON parses text, with whole numbers as ints.
var fromJSON = cel.Function("fromJSON",
	cel.Overload("fromJSON_string", []*cel.Type{cel.StringType}, cel.DynType, cel.UnaryBinding(func(arg ref.Val) ref.Val {
		source, _ := arg.(types.String)
		var value any
		if err := kjson.Unmarshal([]byte(source), &value); err != nil {
			return types.NewErr("fromJSON: %.40q is not JSON: %v", string(source), err)
		}
		return types.DefaultTypeAdapter.NativeToValue(value)
	})))
