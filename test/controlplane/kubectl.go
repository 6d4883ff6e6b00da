package controlplane

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"

	"brood.dev/brood/test/internal/checkout"
)

// Kubectl returns a kubectl command that acts as the administrator, and leaves
// the user's kubeconfig, preferences and cache alone.
func (c *ControlPlane) Kubectl(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Binaries.Kubectl, args...)
	cmd.Env = append(cmd.Environ(), "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+c.path("kubectl-cache"), "KUBERC=off")
	return cmd
}

// InstallCRDs applies the repository's deploy/crds and waits until they are served.
func (c *ControlPlane) InstallCRDs(ctx context.Context) error {
	root, err := checkout.Root()
	if err != nil {
		return err
	}
	return c.ApplyCRDs(ctx, filepath.Join(root, "deploy", "crds"))
}

// ApplyCRDs applies a file or folder of CRDs and waits until they are served.
func (c *ControlPlane) ApplyCRDs(ctx context.Context, crds string) error {
	if out, err := c.Kubectl(ctx, "apply", "--server-side", "-f", crds).CombinedOutput(); err != nil {
		return fmt.Errorf("installing the CRDs: %w\n%s", err, out)
	}
	return c.AwaitCRDs(ctx)
}

// AwaitCRDs waits until every CRD is served.
func (c *ControlPlane) AwaitCRDs(ctx context.Context) error {
	// Until the names are accepted the conditions are null, on which kubectl fails at once.
	for _, state := range []string{"jsonpath={.status.acceptedNames.listKind}", "condition=Established"} {
		if out, err := c.Kubectl(ctx, "wait", "crd", "--all", "--for="+state, "--timeout=2m").CombinedOutput(); err != nil {
			return fmt.Errorf("waiting for the CRDs: %w\n%s", err, out)
		}
	}
	return nil
}
