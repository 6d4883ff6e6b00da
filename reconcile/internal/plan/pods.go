package plan

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

// This file reads a try's Pods, which know what their Job does not: why they
// failed, and whether an exit with 0 was a success.

// podsOf returns a Job's Pods, or the try itself if it is a Pod.
func (p *planner) podsOf(try *index.Child) (pods []*index.Child) {
	for _, pod := range p.pods[declared(try).Instance] {
		if pod.UID == try.UID || pod.ControlledBy(try.UID) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// killedPod returns a Pod that exited with 0 because it was stopped, and that its
// Job is about to count as a success, or has no other Pod to owe its success to.
// One that the Job has counted as a failure is the Job's to replace.
func (p *planner) killedPod(try *index.Child) (killed *index.Child) {
	vouchedFor := try.State != health.Succeeded || try.Deleting
	for _, pod := range p.podsOf(try) {
		switch {
		case pod.Uncounted && try.State != health.Failed:
			return pod
		case pod.Killed:
			killed = pod
		case pod.State != health.Failed:
			vouchedFor = true
		}
	}
	if vouchedFor {
		return nil
	}
	return killed
}

// noteCause keeps the trouble of a try's Pod in the history. A Job that times
// out, or whose container restarts, deletes its Pods before it is Failed.
func (p *planner) noteCause(run *v1alpha1.Run, object *index.Child) {
	try := *run.Current
	if p.AwaitsWarnings && try.Cause != "" {
		return
	}
	try.Cause = cmp.Or(p.Warnings[object.UID], p.troubleAmongPods(object, try.Cause))
	// Causes never take the room that claims need.
	if growth := sizeOfCause(try.Cause) - sizeOfCause(run.Current.Cause); try != *run.Current && (growth <= 0 || p.size+growth <= maxLedgerSize/2) {
		run.Current = &try
		p.size += growth
	}
}

// troubleAmongPods returns what was noted before, unless a Pod shows other trouble or a recovery.
func (p *planner) troubleAmongPods(object *index.Child, noted string) string {
	// No Event explains a Job that is about to fail, so its Pod may only seem well.
	failing := object.State == health.Degraded || object.State == health.Failed
	for _, pod := range p.podsOf(object) {
		if trouble := troubleOf(pod); trouble != "" {
			return health.ClipChain(join(RefOf(pod).String(), trouble))
		}
		if !pod.Deleting && pod.State != health.Failed && (!failing || pod.State != health.Pending) {
			noted = ""
		}
	}
	return noted
}

func troubleOf(pod *index.Child) string {
	switch {
	case pod.Crashed:
		// Without the reason, which changes as the container restarts.
		return pod.Message
	case pod.State == health.Degraded, pod.Reason == corev1.PodReasonUnschedulable:
		return join(pod.Reason, pod.Message)
	}
	return ""
}

func sizeOfCause(cause string) int {
	if cause == "" {
		return 0
	}
	return len(`"cause":,`) + jsonLength(cause)
}

// cause explains a failed try. A Job only says that a limit was reached, and a
// Pod that it deleted only how it took that, so what was noted before is better.
func (p *planner) cause(object *index.Child, noted string) string {
	for _, pod := range p.podsOf(object) {
		switch {
		case pod.UID == object.UID && object.Reason == "DeadlineExceeded":
			return withCause(object.Message, noted)
		case pod.UID == object.UID:
			return object.Message
		case pod.State == health.Failed && (!pod.Deleting || noted == ""):
			return join(RefOf(pod).String(), join(pod.Reason, pod.Message))
		}
	}
	return cmp.Or(noted, object.Message)
}

// withCause adds to the message of a try that was cut short what was wrong with it then.
func withCause(message, noted string) string {
	if noted == "" {
		return message
	}
	return message + "; " + noted
}
