package plan

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

const (
	maxOutputBytes = 256 << 10

	// The kubelet cuts termination messages to these, without a sign.
	maxContainerMessage = 4 << 10
	maxPodMessages      = 12 << 10
)

// OutputOf answers a Read, given the live Pods that have the instance's label.
// Of several Pods of one Job that have succeeded, the last to end counts.
func OutputOf(try Ref, pods []corev1.Pod) Finding {
	finding := Finding{Ref: try, NoOutput: v1alpha1.OutputLost}
	var last *corev1.ContainerStateTerminated
	for i := range pods {
		pod := &pods[i]
		state := mainTermination(pod)
		if state == nil || !belongsTo(pod, try) || last != nil && state.FinishedAt.Before(&last.FinishedAt) {
			continue
		}
		last = state
		containers := len(pod.Spec.Containers) + len(pod.Spec.InitContainers) + len(pod.Spec.EphemeralContainers)
		switch finding = (Finding{Ref: try}); {
		case len(state.Message) >= min(maxContainerMessage, maxPodMessages/containers):
			finding.NoOutput = v1alpha1.OutputCut
		case state.Message == "" || state.Message == "\n":
			finding.NoOutput = v1alpha1.OutputEmpty
		default:
			finding.Output = strings.TrimSuffix(state.Message, "\n")
		}
	}
	return finding
}

func belongsTo(pod *corev1.Pod, try Ref) bool {
	if try.Kind == declare.PodKind {
		return pod.Name == try.Name
	}
	controller := metav1.GetControllerOfNoCopy(pod)
	return controller != nil && controller.Kind == try.Kind.Kind && controller.Name == try.Name
}

// mainTermination returns how the first container of a Pod that has succeeded
// ended. The kubelet sorts the statuses by name.
func mainTermination(pod *corev1.Pod) *corev1.ContainerStateTerminated {
	if pod.Status.Phase != corev1.PodSucceeded || len(pod.Spec.Containers) == 0 {
		return nil
	}
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == pod.Spec.Containers[0].Name {
			return status.State.Terminated
		}
	}
	return nil
}

// awaitsOutput reports whether an instance's last try has succeeded, and has an
// output that is wanted and has not been looked for.
func (p *planner) awaitsOutput(s *stage, in *declare.Instance, run *v1alpha1.Run) bool {
	return s.OutputRead && in.HasOutput() && run.Output == "" && run.NoOutput == "" &&
		run.Current == nil && run.Tries > 0 && !run.LastSuccess.IsZero() && !run.LastFailure.After(run.LastSuccess.Time)
}

// storeOutput reports whether an output is still being read. That takes a live
// read: the watch of Pods may lag behind that of their Job, and so cannot tell
// that an output is lost. No row need hold a termination message, either.
func (p *planner) storeOutput(s *stage, in *declare.Instance) (reading bool) {
	run := p.runs[in.Key]
	if run == nil || s.itemsUnknown() || !p.awaitsOutput(s, in, run) {
		return false
	}
	ref := p.lastTryOf(in, run)
	switch found := p.finding(in.Key, ref); {
	case found.NoOutput != "":
		run.NoOutput = found.NoOutput
	case found.Output != "" && p.outputBytes+sizeOfOutput(found.Output) > maxOutputBytes:
		run.NoOutput = v1alpha1.OutputNoRoom
	case found.Output != "":
		run.Output = found.Output
		p.outputBytes += sizeOfOutput(run.Output)
	default:
		if try := p.lastObject(in, run); try != nil {
			p.current[try.UID], p.Represented[try.UID] = true, true
		}
		if !p.waitsUntil(p.backoff(in.Key).Until) {
			p.act(Action{Verb: Read, Ref: ref, Key: in.Key, Instance: in, Try: run.Tries})
		}
		return true
	}
	return false
}

func (p *planner) dropOutput(run *v1alpha1.Run) {
	p.outputBytes -= sizeOfOutput(run.Output)
	run.Output, run.NoOutput = "", ""
}

func sizeOfOutput(output string) int {
	if output == "" {
		return 0
	}
	return jsonLength(output) - len(`""`)
}

// whyNoOutput completes a sentence that starts with the instance.
func (p *planner) whyNoOutput(result declare.Result) string {
	run := p.past(result.Instance.Key)
	switch {
	case result.State == health.Failed || result.State == health.Aborted:
		return fmt.Sprintf(`has no output, as it is %s; read it as .?output.orValue("")`, result.State)
	case run.Tries == 0:
		return "has no output, as its result is a seed"
	case run.NoOutput == v1alpha1.OutputEmpty:
		return "has an empty output; have it write to /dev/termination-log"
	case run.NoOutput == v1alpha1.OutputCut:
		return "has an output that the kubelet may have cut; keep it under 4,096 bytes, and under 12,288 divided by the Pod's containers"
	case run.NoOutput == v1alpha1.OutputNoRoom:
		return fmt.Sprintf("has an output that would take the parent's past the limit of %d KiB", maxOutputBytes>>10)
	}
	return "has lost its output, as its Pod was gone before it was read"
}
