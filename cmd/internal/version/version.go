// Package version tells which build of Brood this is.
package version

import "runtime/debug"

// stamped is set by the linker in builds that have no version control
// information, such as the image's.
var stamped string

// String returns the stamped version, or else the one that Go recorded.
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
