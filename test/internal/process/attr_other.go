//go:build !linux

package process

import "syscall"

// tiedToParent has no parent-death signal here. The child stays in the
// parent's process group, so that Ctrl-C at least reaches it.
func tiedToParent() *syscall.SysProcAttr { return nil }
