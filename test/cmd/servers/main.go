// Command servers fills the user's cache with the control plane's programs and promtool,
// and prints their paths. Tests do the same, but `go test` hides the progress.
package main

import (
	"context"
	"fmt"
	"os"

	"brood.dev/brood/test/controlplane"
)

func main() {
	bin, err := controlplane.FindBinaries(context.Background(), os.Stderr)
	var promtool string
	if err == nil {
		promtool, err = controlplane.FindPromtool(context.Background(), os.Stderr)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Printf("%s\n%s\n%s\n%s\n%s\n", bin.Etcd, bin.APIServer, bin.ControllerManager, bin.Kubectl, promtool)
}
