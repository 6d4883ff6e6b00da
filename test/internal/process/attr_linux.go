package process

import "syscall"

// tiedToParent keeps Ctrl-C from the child, so that the parent decides the order of shutdown.
func tiedToParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
