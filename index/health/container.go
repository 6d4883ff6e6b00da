package health

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// brokenWaits are the kubelet's reasons for a wait that needs someone's help.
var brokenWaits = set(`ErrImagePull ImagePullBackOff ErrImageNeverPull InvalidImageName ImageInspectError
	RegistryUnavailable SignatureValidationFailed CreateContainerConfigError CreateContainerError
	PreCreateHookError PreStartHookError PostStartHookError RunContainerError`)

const (
	crashLoopBackOff = "CrashLoopBackOff"
	// After a run this long, the kubelet too forgets earlier crashes.
	stableRun = 10 * time.Minute
	// A container whose runs are longer than shortRun does some good in each.
	shortRun          = time.Minute
	shortestProbation = 5 * time.Second
	// workloadLag is how long a workload may go on counting a crashed Pod as ready.
	workloadLag = 15 * time.Second
	// kubeletLag is how long after a restart the kubelet may report the crash before it.
	kubeletLag = 10 * time.Second
)

type role uint8

const (
	regular role = iota
	initializer
	sidecar // an init container that always restarts
)

// container is a container's status, with what its spec says of restarts.
type container struct {
	*corev1.ContainerStatus
	role   role
	policy corev1.RestartPolicy
	rules  []corev1.ContainerRestartRule
	probed bool
}

// containers yields the init containers, and then the others.
func containers(p *corev1.Pod) iter.Seq[container] {
	return func(yield func(container) bool) {
		inits := len(p.Status.InitContainerStatuses)
		for i := range inits + len(p.Status.ContainerStatuses) {
			if !yield(containerAt(p, i, inits)) {
				return
			}
		}
	}
}

func containerAt(p *corev1.Pod, i, inits int) container {
	c, specs := container{policy: cmp.Or(p.Spec.RestartPolicy, corev1.RestartPolicyAlways)}, p.Spec.Containers
	if i >= inits {
		c.ContainerStatus = &p.Status.ContainerStatuses[i-inits]
	} else {
		c.ContainerStatus, c.role, specs = &p.Status.InitContainerStatuses[i], initializer, p.Spec.InitContainers
		if c.policy == corev1.RestartPolicyAlways {
			c.policy = corev1.RestartPolicyOnFailure
		}
	}
	// The kubelet sorts statuses by name, so their order is not the spec's.
	for j := range specs {
		if spec := &specs[j]; spec.Name == c.Name {
			c.policy = cmp.Or(corev1.RestartPolicy(ptr.Deref(spec.RestartPolicy, "")), c.policy)
			c.rules, c.probed = spec.RestartPolicyRules, spec.ReadinessProbe != nil || spec.StartupProbe != nil
		}
	}
	if c.role == initializer && c.policy == corev1.RestartPolicyAlways {
		c.role = sidecar
	}
	return c
}

// restartsAfter reports whether the kubelet starts the container again after an exit.
func (c container) restartsAfter(exit *corev1.ContainerStateTerminated) bool {
	for _, rule := range c.rules {
		if codes := rule.ExitCodes; codes != nil &&
			slices.Contains(codes.Values, exit.ExitCode) == (codes.Operator == corev1.ContainerRestartRuleOnExitCodesOpIn) {
			return true
		}
	}
	return c.policy == corev1.RestartPolicyAlways || c.policy == corev1.RestartPolicyOnFailure && exit.ExitCode != 0
}

// ended reports whether the container has exited for good.
func (c container) ended() bool {
	return c.State.Terminated != nil && !c.restartsAfter(c.State.Terminated)
}

// stillRunning names a regular container that has not ended, if there is one.
func stillRunning(p *corev1.Pod) string {
	for c := range containers(p) {
		if c.role == regular && !c.ended() {
			return c.Name
		}
	}
	return ""
}

// windingDown reports whether a Pod's work is over, so that the kubelet stops its sidecars.
func windingDown(p *corev1.Pod) bool {
	for c := range containers(p) {
		if c.role == initializer && c.ended() && c.State.Terminated.ExitCode != 0 {
			return true
		}
	}
	return len(p.Status.ContainerStatuses) > 0 && stillRunning(p) == ""
}

// containerTrouble reports a container that is broken. One that cannot start
// comes first, since others may crash for want of it.
func containerTrouble(p *corev1.Pod) (Verdict, bool) {
	for c := range containers(p) {
		if wait := c.State.Waiting; wait != nil && brokenWaits[wait.Reason] {
			v := verdict(Degraded, wait.Reason, "container "+c.Name+" cannot start")
			if wait.Message != "" {
				v.Message += ": " + wait.Message
			}
			v.Since = cmp.Or(unreadySince(p), unix(p.Status.StartTime))
			return v, true
		}
	}
	name, v := firstCrash(p)
	return v, name != ""
}

// firstCrash names the first container that has failed beside others that run, or that keeps exiting.
func firstCrash(p *corev1.Pod) (name string, _ Verdict) {
	for c := range containers(p) {
		if exit := c.State.Terminated; c.role == regular && c.ended() && exit.ExitCode != 0 && stillRunning(p) != "" {
			v := verdict(Degraded, cmp.Or(exit.Reason, "Error"), exitMessage(c.Name, exit)).since(exit.FinishedAt)
			v.Crashed = true
			return c.Name, v
		}
		if c.crashLooping(p) && (c.role != sidecar || !windingDown(p)) {
			return c.Name, c.crashLoop(p)
		}
	}
	return "", Verdict{}
}

// crashLooping gives one answer while a loop goes round waiting, running and
// terminated. Readiness ends it here, and begins a probation.
func (c container) crashLooping(p *corev1.Pod) bool {
	last := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
	switch {
	case c.State.Waiting != nil && c.State.Waiting.Reason == crashLoopBackOff:
		return true
	case last == nil, c.Ready && c.State.Terminated == nil, !c.restartsAfter(last), last.ExitCode == 0 && c.RestartCount == 0:
		return false
	case c.State.Running != nil && unreadySince(p) > max(0, c.State.Running.StartedAt.Add(kubeletLag).Unix()):
		// It has been ready since that crash, so this is other trouble.
		return false
	}
	return unix(&last.StartedAt) == 0 || last.FinishedAt.Sub(last.StartedAt.Time) < stableRun
}

func (c container) crashLoop(p *corev1.Pod) Verdict {
	v := verdict(Degraded, crashLoopBackOff, "container "+c.Name+" keeps exiting")
	// A container that is ready in each run moves every time in the status but the
	// Pod's start. One that a probe keeps unready shows when its trouble began.
	v.Since = unix(p.Status.StartTime)
	last := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
	if last == nil {
		v.Message = cmp.Or(c.State.Waiting.Message, v.Message)
		return v
	}
	if unready := unreadySince(p); c.probed && unready <= unix(&last.StartedAt) {
		v.Since = max(v.Since, unready)
	}
	v.Message, v.Crashed = crashMessage(c.Name, last), last.ExitCode != 0
	return v
}

// unreadySince is 0 unless the Pod says when it ceased to be ready.
func unreadySince(p *corev1.Pod) int64 {
	if c := podCondition(p, corev1.PodReady); c.Status == corev1.ConditionFalse {
		return unix(&c.LastTransitionTime)
	}
	return 0
}

// probation lasts until every container that has crashed repeatedly has clearly
// outlived its last run. It names the last of them to do so.
func probation(p *corev1.Pod) (name string, longest Probation) {
	for c := range containers(p) {
		last := c.LastTerminationState.Terminated
		if c.role == initializer || c.RestartCount < 2 || c.State.Running == nil || c.State.Running.StartedAt.IsZero() || last == nil {
			continue
		}
		var lastRun time.Duration
		if !last.StartedAt.IsZero() {
			lastRun = max(0, last.FinishedAt.Sub(last.StartedAt.Time))
		}
		until := c.State.Running.StartedAt.Add(2*lastRun + shortestProbation).Unix()
		if lastRun < shortRun && until > longest.Until {
			loop := c.crashLoop(p)
			name, longest = c.Name, Probation{Since: loop.Since, Until: until, Message: Clip(loop.Message)}
		}
	}
	return name, longest
}

// afterCrash carries a probation past the exit, until the workload has heard of it.
func afterCrash(p *corev1.Pod, loop Verdict) (longest Probation) {
	for c := range containers(p) {
		exit := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
		if c.role == initializer || c.RestartCount < 2 || c.Ready || exit == nil || exit.FinishedAt.IsZero() {
			continue
		}
		if until := exit.FinishedAt.Add(workloadLag).Unix(); until > longest.Until {
			longest = Probation{Since: loop.Since, Until: until, Message: Clip(loop.Message)}
		}
	}
	return longest
}

func (v Verdict) inCrashLoop() bool { return v.State == Degraded && v.Reason == crashLoopBackOff }

// crashMessage leaves the termination message out: as a log's tail, it differs each time.
func crashMessage(name string, exit *corev1.ContainerStateTerminated) string {
	message := fmt.Sprintf("container %s exited with code %d", name, exit.ExitCode)
	if exit.Reason != "" && exit.Reason != "Error" && exit.Reason != "Completed" {
		message += " (" + exit.Reason + ")"
	}
	return message
}

func exitMessage(name string, exit *corev1.ContainerStateTerminated) string {
	if exit.Message == "" {
		return crashMessage(name, exit)
	}
	return crashMessage(name, exit) + ": " + exit.Message
}
