package expr

import (
	"strings"
)

// IsTimeout reports whether an error is that of a time limit, which another try
// on a less busy machine may not meet. cel-go passes on only the text of an error.
func IsTimeout(err error) bool {
	return err != nil && (strings.Contains(err.Error(), errCompileTime.Error()) || strings.Contains(err.Error(), errRebuildTime.Error()))
}
