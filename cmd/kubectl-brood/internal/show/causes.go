package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

// Cause is something that keeps a parent from being Ready or Succeeded, and that
// nothing else in the family explains.
type Cause struct {
	// Path leads from a child of the parent down to the object at fault.
	Path    []inspect.Ref  `json:"path"`
	State   v1alpha1.State `json:"state"`
	Reason  string         `json:"reason"`
	Message string         `json:"message"`
	// HoldsUp lists the declared children that wait for it, or that it has aborted.
	HoldsUp []string `json:"holdsUp,omitempty"`
	// Alike is the number of further objects with the same cause.
	Alike int `json:"alike,omitempty"`
	// Log is the end of the log of its failed container, if that was asked for.
	Log *inspect.Log `json:"log,omitempty"`

	nodes []*inspect.Node
}

// worstFirst has Aborted last, unlike a status: it is the result of a failure, and never its cause.
var worstFirst = []v1alpha1.State{
	v1alpha1.StateFailed, v1alpha1.StateDegraded, v1alpha1.StateUnknown, v1alpha1.StatePending,
	v1alpha1.StateSuspended, v1alpha1.StateRunning, v1alpha1.StateAborted,
}

func rank(state v1alpha1.State) int { return slices.Index(worstFirst, state) }

// AtFault returns the objects whose trouble [Why] spells out.
func AtFault(root *inspect.Node) []*inspect.Node {
	nodes, causes := []*inspect.Node{root}, Causes(root)
	for _, cause := range causes[:min(len(causes), mostCauses)] {
		nodes = append(nodes, cause.nodes[len(cause.nodes)-1])
	}
	return nodes
}

// likeness is what objects with the same cause have in common.
type likeness struct{ kind, reason, message string }

func likenessOf(n *inspect.Node) likeness {
	return likeness{n.Kind, n.Reason, strings.ReplaceAll(n.Message, n.Name, "")}
}

// Causes returns the root causes below a node, the worst first.
func Causes(root *inspect.Node) []Cause {
	var causes []Cause
	places := map[likeness]int{}
	for _, path := range pathsOf(root) {
		leaf := path[len(path)-1]
		key := likenessOf(leaf)
		at, known := places[key]
		if known {
			causes[at].Alike++
		} else {
			at, places[key] = len(causes), len(causes)
			cause := Cause{State: leaf.State, Reason: leaf.Reason, Message: leaf.Message, Log: leaf.Log, nodes: path}
			for _, n := range path {
				cause.Path = append(cause.Path, n.Ref)
			}
			causes = append(causes, cause)
		}
		for _, name := range heldUp(root, path[0]) {
			if !slices.Contains(causes[at].HoldsUp, name) {
				causes[at].HoldsUp = append(causes[at].HoldsUp, name)
			}
		}
	}
	rest := causes
	if len(causes) > 0 && (root.Cause != nil || root.Family != nil && causes[0].Path[0] == root.Family.Worst) {
		rest = causes[1:]
	}
	slices.SortStableFunc(rest, func(a, b Cause) int { return cmp.Compare(rank(a.State), rank(b.State)) })
	return causes
}

// pathsOf leaves out the root, which needs no cause if it is its own.
func pathsOf(root *inspect.Node) (paths [][]*inspect.Node) {
	for _, path := range pathsFrom(root) {
		if len(path) > 1 {
			paths = append(paths, path[1:])
		}
	}
	return paths
}

// pathsBelow starts with the cause that a parent's message names.
func pathsBelow(n *inspect.Node) (paths [][]*inspect.Node) {
	for _, child := range n.Children {
		switch {
		case !explains(child, n):
		case n.Family != nil && child.Ref == n.Family.Worst:
			paths = append(pathsFrom(child), paths...)
		default:
			paths = append(paths, pathsFrom(child)...)
		}
	}
	return paths
}

// pathsFrom returns the ways from a node down to its causes. First is the one that
// the controller has chosen, unless that has Pods that failed: a status stops at
// their Job. With none below it, a node is its own.
func pathsFrom(n *inspect.Node) [][]*inspect.Node {
	paths := pathsBelow(n)
	for i := range paths {
		paths[i] = slices.Insert(paths[i], 0, n)
	}
	failedBelow := func(path []*inspect.Node) bool {
		return path[len(path)-1].State == v1alpha1.StateFailed && slices.Contains(path, n.Cause)
	}
	switch {
	case n.Cause != nil && n.Family == nil && !slices.ContainsFunc(paths, failedBelow):
		chosen := n.PathTo(n.Cause)
		if chosen == nil {
			chosen = []*inspect.Node{n, n.Cause} // a claim that is a child too
		}
		// What lies on the way to it, or below it, is an effect.
		paths = slices.DeleteFunc(paths, func(path []*inspect.Node) bool {
			return slices.Contains(path, n.Cause) || slices.Contains(chosen, path[len(path)-1])
		})
		return slices.Insert(paths, 0, chosen)
	case len(paths) == 0:
		return [][]*inspect.Node{{n}}
	}
	return paths
}

func explains(child, above *inspect.Node) bool {
	switch step := child.Step; {
	case child.Healthy(), child.Ignored != "":
		return false
	case step != nil && step.Repeats && child.State == v1alpha1.StateRunning:
		return len(pathsBelow(child)) > 0
	case step != nil:
		waits := step.FailuresInARow == 0 && (len(step.WaitsFor) > 0 || step.Place > 0 && child.State != v1alpha1.StateDegraded)
		return !waits && child.State != v1alpha1.StateAborted
	case above.Family != nil:
		return true
	case above.State == v1alpha1.StateRunning, above.State == v1alpha1.StateSuspended:
		// A Job runs even while its Pod finds no node, and in spite of those that failed.
		return child.State == v1alpha1.StatePending
	}
	return child.State != v1alpha1.StateRunning
}

// heldUp returns the declared children that cannot start before a step is done.
func heldUp(parent, step *inspect.Node) (names []string) {
	if step.Step == nil || parent.Family == nil {
		return nil
	}
	idle := map[string]bool{}
	for _, child := range parent.Children {
		if child.Step != nil && (len(child.Step.WaitsFor) > 0 && step.State != v1alpha1.StateFailed || child.State == v1alpha1.StateAborted) {
			idle[child.Step.Child] = true
		}
	}
	behind := map[string]bool{step.Step.Child: true}
	for _, stage := range parent.Family.Graph {
		if slices.ContainsFunc(stage.Needs, func(need string) bool { return behind[need] }) {
			if behind[stage.Name] = true; idle[stage.Name] {
				names = append(names, stage.Name)
			}
		}
	}
	return names
}

// podPhrases put the kubelet's and the scheduler's reasons into plain words.
var podPhrases = map[string]string{
	"ImagePullBackOff":           "cannot pull its image",
	"ErrImagePull":               "cannot pull its image",
	"ErrImageNeverPull":          "may not pull its image, which its node lacks",
	"InvalidImageName":           "has an image name that is not valid",
	"CrashLoopBackOff":           "keeps crashing",
	"CreateContainerConfigError": "refers to a ConfigMap, Secret or setting that cannot be used",
	"OOMKilled":                  "ran out of memory",
	"Evicted":                    "was evicted from its node",
	"DeadlineExceeded":           "ran out of time",
	"Unschedulable":              "fits on no node",
	"Unscheduled":                "has not been given a node",
	"ContainerCreating":          "is starting",
	"PodInitializing":            "is running its init containers",
	"FailedMount":                "cannot mount a volume",
	"Unhealthy":                  "fails a probe",
	"ContainersNotReady":         "runs, but is not ready",
}

var statePhrases = map[v1alpha1.State]string{
	v1alpha1.StateFailed:    "has failed",
	v1alpha1.StateDegraded:  "is degraded",
	v1alpha1.StateUnknown:   "cannot be judged",
	v1alpha1.StatePending:   "is not ready yet",
	v1alpha1.StateSuspended: "is suspended",
	v1alpha1.StateRunning:   "is still running",
}

func phraseOf(n *inspect.Node) string {
	if phrase := podPhrases[n.Reason]; phrase != "" && n.IsPod() {
		return phrase
	}
	if n.Reason == "FailedCreate" {
		return "cannot create its Pods"
	}
	if n.Step != nil && n.Step.AwaitsApproval {
		return "waits for approval"
	}
	if n.Step != nil && n.Reason == "Creating" {
		return "is about to be created"
	}
	return statePhrases[n.State]
}

// command returns the kubectl command that tells more of an object, if any does.
func command(n *inspect.Node) string {
	if n.Created.IsZero() || n.State == v1alpha1.StateSuspended {
		return ""
	}
	object := strings.ToLower(n.GroupKind().String()) + "/" + n.Name
	// Some kinds take any name, and the command is there to be pasted.
	if strings.Trim(object, "abcdefghijklmnopqrstuvwxyz0123456789./:-") != "" {
		object = "'" + strings.ReplaceAll(object, "'", `'\''`) + "'"
	}
	if n.Namespace != "" {
		object += " -n " + n.Namespace
	}
	hasLogs := n.IsPod() || n.APIGroup == "batch" && n.Kind == "Job" && n.State == v1alpha1.StateRunning
	switch {
	case hasLogs && n.Reason == "CrashLoopBackOff":
		return fmt.Sprintf("kubectl logs %s --all-containers --previous", object)
	case hasLogs && (n.State == v1alpha1.StateRunning || n.Reason == "Error"):
		return fmt.Sprintf("kubectl logs %s --all-containers", object)
	}
	return "kubectl describe " + object
}
