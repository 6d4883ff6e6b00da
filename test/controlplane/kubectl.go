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
	for _, args := range [][]string{
		{"apply", "--server-side", "-f", crds},
		// Until the names are accepted the conditions are null, on which kubectl fails at once.
		{"wait", "--for=jsonpath={.status.acceptedNames.listKind}", "--timeout=2m", "-f", crds},
		{"wait", "--for=condition=Established", "--timeout=2m", "-f", crds},
	} {
		if out, err := c.Kubectl(ctx, args...).CombinedOutput(); err != nil {
			return fmt.Errorf("installing the CRDs: %w\n%s", err, out)
		}
	}
	return nil
}
