package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"time"

	"brood.dev/brood/reconcile"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/internal/process"
)

const (
	// silence outlasts any write that Brood holds back.
	silence = reconcile.DefaultMaxWait + 200*time.Millisecond
	// betweenChanges lets the server finish with one change before the next.
	betweenChanges = 20 * time.Millisecond
)

// trial is one subject's turn with a fresh workload.
type trial struct {
	*cluster
	subject subject
	// args are added at the next start.
	args    []string
	watch   *observer
	process *process.Process
	// metricsURL is set for a Brood.
	metricsURL string
	// abort ends the trial, and disown keeps the process's end from doing so.
	abort  context.CancelCauseFunc
	disown context.CancelFunc
}

// try resets the workload and calls do, which starts the subject. Nothing runs afterwards.
func (c *cluster) try(ctx context.Context, s subject, purpose string, do func(context.Context, *trial) error) (err error) {
	log.Printf("%s: %s", purpose, s.id)
	if err := c.reset(ctx, s.parents); err != nil {
		return err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	t := &trial{cluster: c, subject: s, abort: abort}
	if s == broodKind {
		if err := c.kubectl(ctx, parentKind, "create", "-f", "-"); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, c.kubectl(ctx, parentKind, "delete", "-f", "-")) }()
	}
	if t.watch, err = c.observe(ctx, s.parents.resource, home, readStatus); err != nil {
		return err
	}
	if _, err := c.audit.next(); err != nil {
		return err
	}
	defer t.kill()
	if err := do(ctx, t); err != nil {
		return fmt.Errorf("%s: %w\nthe end of its log:\n%s", s.id, err, process.Tail(t.logPath(), 20))
	}
	return nil
}

// warm has the server serve every kind once, so that no measured run pays for that.
func (c *cluster) warm(ctx context.Context) error {
	return c.try(ctx, brood, "warming up", func(ctx context.Context, t *trial) error {
		_, err := t.start(ctx)
		return err
	})
}

func (t *trial) logPath() string { return filepath.Join(t.dir, t.subject.id+".log") }

// launch starts the process and does not wait.
func (t *trial) launch() (err error) {
	s := t.subject
	args := []string{"--parents=" + s.parents.resource.Resource + "." + s.parents.resource.Version + "." + s.parents.resource.Group, "--label=" + s.parents.label}
	if s.isBrood() {
		addr, err := process.FreeAddress()
		if err != nil {
			return err
		}
		t.metricsURL = "http://" + addr.String() + "/metrics"
		args = []string{"--metrics-bind-address=" + addr.String(), "--health-probe-bind-address=" + addr.String()}
	}
	var env []string
	if s.listFallback {
		env = []string{harness.ListFallback}
	}
	p, err := process.Start(t.logPath(), env, filepath.Join(t.bin, s.program), slices.Concat(args, t.args, []string{"--kubeconfig=" + t.plane.Kubeconfig})...)
	if err != nil {
		return fmt.Errorf("%w: make bench builds the subjects", err)
	}
	owned, disown := context.WithCancel(context.Background())
	t.process, t.disown = p, disown
	go func() {
		if code := p.ExitCode(); owned.Err() == nil {
			t.abort(fmt.Errorf("%s ended with status %d", s.id, code))
		}
	}()
	return nil
}

func (t *trial) kill() {
	if t.process != nil {
		t.disown()
		t.process.Kill()
		t.process = nil
	}
}

// start returns the time from the start of the process until every status is right.
func (t *trial) start(ctx context.Context) (time.Duration, error) {
	want, began := expect(t.families...), time.Now()
	if err := t.launch(); err != nil {
		return 0, err
	}
	return t.watch.await(ctx, began, want)
}

// settle waits until the subject has stopped writing, checks every status, and
// returns the writes since it was last called.
func (t *trial) settle(ctx context.Context) (writes, error) {
	all, err := t.audit.next()
	for deadline := time.Now().Add(t.timeout); err == nil; {
		if time.Now().After(deadline) {
			return all, fmt.Errorf("still writing after %s: %+v", t.timeout, all)
		}
		if err := sleep(ctx, silence); err != nil {
			return all, context.Cause(ctx)
		}
		var more writes
		if more, err = t.audit.next(); more.total() == 0 {
			break
		}
		all = all.plus(more)
	}
	if err == nil {
		_, err = t.watch.check(expect(t.families...))
	}
	return all, err
}

// changeOne returns the milliseconds from sending a child's change until its parent shows it.
func (t *trial) changeOne(ctx context.Context, f *family) (float64, error) {
	began := time.Now()
	if err := t.end(ctx, f, slices.Index(f.ended, false)); err != nil {
		return 0, err
	}
	took, err := t.watch.await(ctx, began, expect(f))
	return took.Seconds() * 1000, cmp.Or(err, sleep(ctx, betweenChanges))
}

// changeEach changes one child of each family in turn, so that every parent is quiet when its change comes.
func (t *trial) changeEach(ctx context.Context, families []*family) (latencies samples, err error) {
	for _, f := range families {
		took, err := t.changeOne(ctx, f)
		if err != nil {
			return nil, err
		}
		latencies = append(latencies, took)
	}
	return latencies, nil
}

func (t *trial) usage() (usage, error) { return readUsage(t.process.PID()) }
