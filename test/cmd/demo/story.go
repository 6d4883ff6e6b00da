package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"brood.dev/brood/test/internal/process"
)

const stepTimeout = 2 * time.Minute

type step func(context.Context) error

func (d *demo) story() []step {
	const ready = `{"status":{"conditions":[{"type":"Ready","status":"True"}]}}`
	return []step{
		tell("Installing the CRDs and starting Brood."),
		d.plane.InstallCRDs,
		d.applyCRDs("deploy/examples/family-crd.yaml"),
		d.startBrood,

		tell("A Parent, and four children of four kinds with the label brood.dev/parent=shop."),
		d.kubectl("apply", "-f", "deploy/examples/family.yaml"),
		d.showUntil("Pending 3/4"),

		tell("The Database's operator reports that it is ready."),
		d.kubectl("patch", "database", "orders", "--subresource=status", "--type=merge", "-p", ready),
		d.showUntil("Ready 4/4"),

		tell("Killing Brood with SIGKILL. While it is down, one child is deleted and another breaks."),
		d.killBrood,
		d.kubectl("delete", "configmap", "settings"),
		d.kubectl("set", "image", "deployment/web", "web="+missingImage),
		d.showUntil("Ready 4/4"),

		tell("That status is stale. Starting Brood again; it has kept nothing."),
		d.startBrood,
		d.showUntil("Degraded 2/3"),

		tell("Fixing the image."),
		d.kubectl("set", "image", "deployment/web", "web=busybox:1.36"),
		d.showUntil("Ready 3/3"),
	}
}

func tell(text string) step {
	return func(context.Context) error {
		say(text)
		return nil
	}
}

func (d *demo) startBrood(ctx context.Context) error {
	health, err := process.FreeAddress()
	if err != nil {
		return err
	}
	d.brood, err = process.Start(d.log(), nil, d.program,
		"--kubeconfig="+d.plane.Kubeconfig, "--metrics-bind-address=0", "--health-probe-bind-address="+health.String())
	if err != nil {
		return fmt.Errorf("%w: run `make build` first", err)
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	return d.brood.Await(ctx, process.Answers("http://"+health.String()+"/readyz"))
}

func (d *demo) killBrood(context.Context) error {
	d.brood.Kill()
	return nil
}

// kubectl shows a command, as one would type it, and its output.
func (d *demo) kubectl(args ...string) step {
	return func(ctx context.Context) error {
		typed := slices.Clone(args)
		for i, arg := range typed {
			if strings.Contains(arg, `"`) {
				typed[i] = "'" + arg + "'"
			}
		}
		fmt.Println("$ kubectl", strings.Join(typed, " "))
		out, err := d.output(ctx, args...)
		fmt.Print(out)
		return err
	}
}

func (d *demo) applyCRDs(path string) step {
	return func(ctx context.Context) error { return d.plane.ApplyCRDs(ctx, filepath.Join(d.root, path)) }
}

// showUntil prints `kubectl get parents` each time that it changes, until the Parent has a phase and progress.
func (d *demo) showUntil(want string) step {
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, stepTimeout)
		defer cancel()
		for shown := ""; ; {
			table, err := d.output(ctx, "get", "parents")
			if err != nil {
				return fmt.Errorf("waiting for the Parent to be %s: %w\n%s", want, err, process.Tail(d.log(), 20))
			}
			words := strings.Fields(table)
			withoutAge := strings.Join(words[:max(len(words)-1, 0)], " ")
			if withoutAge != shown {
				shown = withoutAge
				fmt.Print("$ kubectl get parents\n", table)
			}
			if strings.Contains(shown, want) {
				return nil
			}
			time.Sleep(500 * time.Millisecond)
		}
	}
}

func (d *demo) output(ctx context.Context, args ...string) (string, error) {
	cmd := d.plane.Kubectl(ctx, args...)
	cmd.Dir = d.root
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("kubectl %s: %w\n%s", strings.Join(args, " "), err, &complaint)
	}
	return string(out), nil
}
