package status_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

// topOnly returns a workload of one Pod that is a child of the Parent of its own
// name. Its Pods do not have the label.
func topOnly(kind, name string) harness.Object {
	o := harness.NewObject("apps/v1", kind, name).With(`spec: {selector: {matchLabels: {app: %q}}}`, name)
	if kind == "Job" {
		o = harness.NewObject("batch/v1", kind, name).With(`spec: {template: {spec: {restartPolicy: Never}}}`)
	}
	return o.ChildOf(name).With(`spec: {template: {metadata: {labels: {app: %q}}, spec: {containers: [{name: main, image: app}]}}}`, name)
}

func onlyPod(e *harness.Env, app string) (pod harness.Object) {
	e.Until(app+" has a Pod", func() bool {
		pods := e.List("pods", "app="+app)
		if len(pods) > 0 {
			pod = pods[0]
		}
		return len(pods) > 0
	})
	return pod
}

// behave rolls a Deployment out to Pods that act otherwise.
func behave(e *harness.Env, deployment string, action node.Action) {
	e.Patch("deployment/"+deployment, `spec: {template: {metadata: {annotations: {%s: %s}}}}`, node.Annotation, action)
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// warning returns a Warning Event of this moment.
func warning(name string, about harness.Object, reason, message string) harness.Object {
	return harness.NewObject("v1", "Event", name).With(`{type: Warning, reason: %q, message: %q, count: 1, firstTimestamp: %[3]q, lastTimestamp: %[3]q,
  involvedObject: {apiVersion: %q, kind: %q, namespace: %q, name: %q, uid: %q}}`,
		reason, message, stamp(time.Now()), about.GetAPIVersion(), about.GetKind(), about.GetNamespace(), about.GetName(), about.GetUID())
}

func refuseToSchedule(e *harness.Env, pod harness.Object, message string) {
	e.PatchStatus(pod.Ref(), `status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: %q}]}`, message)
}

// waitCause waits until a Parent's message and its first problem both name a cause.
func waitCause(e *harness.Env, parent, phase, reason, words string) harness.Status {
	return e.WaitStatus(parent, func(s harness.Status) bool {
		return s.Phase == phase && strings.Contains(s.Message, ": "+reason+": ") && strings.Contains(s.Message, words) &&
			len(s.Problems) > 0 && s.Problems[0].Reason == reason && strings.Contains(s.Problems[0].Message, words)
	})
}

// unfiltered matches the reads of a kind that are not for a parent's label.
func unfiltered(resources ...string) proxy.Matcher {
	return proxy.And(proxy.Verb("list", "watch"), proxy.Resource(resources...), func(r proxy.Request) bool { return r.URL.Query().Get("labelSelector") == "" })
}

// restartWritesNothing slows the sources of causes, which is when a status would flap.
func restartWritesNothing(b *harness.Brood) {
	b.ExpectNoWrites(func() {
		b.Proxy.Lag(unfiltered("pods", "replicasets", "events", "persistentvolumeclaims"), 300*time.Millisecond)
		b.Restart()
	})
}

func TestPodsExplainAWorkloadWhateverTheirLabels(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		e.StartNode(nil)
		b.Start()
		for _, name := range []string{"image", "crash", "node", "volume", "class", "job", "rollout"} {
			e.Create(harness.Parent(name))
		}
		e.Create(topOnly("Deployment", "image").Behave("pull-error"), topOnly("StatefulSet", "crash").Behave("crash-loop"),
			topOnly("Deployment", "node").Behave("hold"), topOnly("Deployment", "volume").Behave("hold"), topOnly("Job", "job").Behave("hold"),
			topOnly("Deployment", "rollout"),
			topOnly("StatefulSet", "class").Behave("hold").With(`spec: {volumeClaimTemplates: [{metadata: {name: data, annotations: {node.brood.dev/behaviour: hold}},
  spec: {storageClassName: nowhere, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}`))

		const noRoom = "0/3 nodes are available: 3 Insufficient cpu."
		refuseToSchedule(e, onlyPod(e, "node"), noRoom)
		refuseToSchedule(e, onlyPod(e, "job"), noRoom)
		refuseToSchedule(e, onlyPod(e, "class"), "pod has unbound immediate PersistentVolumeClaims")
		e.Create(warning("mount", onlyPod(e, "volume"), "FailedMount", `MountVolume.SetUp failed for volume "conf" : configmap "conf" not found`),
			warning("class", e.Get("persistentvolumeclaim/data-class-0"), "ProvisioningFailed", `storageclass.storage.k8s.io "nowhere" not found`))
		e.WaitPhase("rollout", "Ready")
		behave(e, "rollout", node.PullError)

		waitCause(e, "image", "Degraded", "ImagePullBackOff", "Pod/image-")
		waitCause(e, "rollout", "Degraded", "ImagePullBackOff", "Pod/rollout-")
		waitCause(e, "crash", "Degraded", "CrashLoopBackOff", "Pod/crash-0")
		waitCause(e, "node", "Pending", "Unschedulable", noRoom)
		waitCause(e, "job", "Pending", "Unschedulable", noRoom)
		waitCause(e, "volume", "Pending", "FailedMount", `configmap "conf" not found`)
		if s := waitCause(e, "class", "Pending", "ProvisioningFailed", `"nowhere" not found`); s.Counts["total"] != 1 || len(s.Kinds) != 1 {
			t.Errorf("what explains a child is counted too: %+v", s)
		}
		restartWritesNothing(b)

		behave(e, "image", node.Run)
		e.WaitPhase("image", "Ready")
		e.Delete("event/mount")
		waitCause(e, "volume", "Pending", "ReplicasUnavailable", "0 of 1")
	})
}

func TestPodsThatAdmissionRefusesDegradeTheirWorkload(t *testing.T) {
	t.Parallel()
	for words, forbid := range map[string]func(*harness.Env){
		"exceeded quota": func(e *harness.Env) {
			e.Create(harness.NewObject("v1", "ResourceQuota", "none").With(`spec: {hard: {pods: "0"}}`))
		},
		"violates PodSecurity": func(e *harness.Env) {
			e.Patch("namespace/"+e.Namespace, `metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}`)
		},
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			e := harness.New(t)
			forbid(e)
			e.WaitPodsRefused(words)
			b := e.StartBrood()
			kinds := []string{"Deployment", "StatefulSet", "Job"}
			for _, kind := range kinds {
				e.Create(harness.Parent(strings.ToLower(kind)), topOnly(kind, strings.ToLower(kind)))
			}
			for _, kind := range kinds {
				waitCause(e, strings.ToLower(kind), "Degraded", "FailedCreate", words)
			}
			// The first Event may fall in the second before the first status, and so be outdated by it.
			e.Until("each has been refused again", func() bool {
				return !slices.ContainsFunc(kinds[1:], func(kind string) bool {
					writers := e.Get(strings.ToLower(kind) + "/" + strings.ToLower(kind)).GetManagedFields()
					status := slices.IndexFunc(writers, func(w metav1.ManagedFieldsEntry) bool { return w.Subresource == "status" })
					return status < 0 || !slices.ContainsFunc(e.List("events", ""), func(event harness.Object) bool {
						return event.Field("involvedObject.kind") == kind && event.Field("lastTimestamp") >= stamp(writers[status].Time.Time)
					})
				})
			})
			restartWritesNothing(b)
		})
	}
}

func TestANormalStartIsNeverDegradedAndHealthyChildrenOpenNothing(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	b := e.StartBrood()
	parents := e.Record("parents")
	for kind, phase := range map[string]string{"Deployment": "Ready", "StatefulSet": "Ready", "Job": "Succeeded"} {
		name := strings.ToLower(kind)
		e.Create(harness.Parent(name), topOnly(kind, name))
		e.WaitPhase(name, phase)
		wantOnly(t, parents.Statuses(name), "Pending", "Running", phase)
	}
	b.Kill()
	b.Proxy.Forget()
	b.Start()
	b.Settle()
	if extra := b.Proxy.Requests(unfiltered("pods", "replicasets", "events", "clusterroles")); len(extra) > 0 {
		t.Errorf("with every child healthy, Brood sent %v", extra)
	}
}

func TestWhichEventsExplain(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	widget, other := e.InstallKind("Widget"), e.NewNamespace()
	b := e.NewBrood()
	b.Namespaces = append(b.Namespaces, other.Namespace)
	b.Start()
	db := e.Create(harness.Parent("db"), widget.New("db").ChildOf("db"))
	e.PatchStatus(db.Ref(), `status: {conditions: [{type: Ready, status: Unknown, reason: Reconciling, lastTransitionTime: %q}]}`, stamp(time.Now()))
	e.WaitStatus("db", func(s harness.Status) bool { return strings.Contains(s.Message, "Reconciling") })
	// The other namespace's Events are watched too.
	decoy := other.Create(harness.Parent("decoy"), widget.New("decoy").ChildOf("decoy"))
	parents := e.Record("parents")

	long := stamp(time.Now().Add(-time.Minute))
	e.Create(warning("outdated", db, "FailedCreate", "wrong").With(`{firstTimestamp: %[1]q, lastTimestamp: %[1]q}`, long),
		warning("normal", db, "FailedCreate", "wrong").With(`type: Normal`),
		warning("own", db, "FailedCreate", "wrong").With(`source: {component: brood}`),
		warning("namesake", db, "FailedCreate", "wrong").With(`involvedObject: {uid: another}`))
	other.Create(warning("foreign", db, "FailedCreate", "wrong").With(`involvedObject: {namespace: %s}`, other.Namespace),
		warning("decoy", decoy, "Noted", "the one before is in"))
	waitCause(other, "decoy", "Pending", "Noted", "is in")

	e.Create(warning("first", db, "NoCredentials", "the Secret is missing").With(`firstTimestamp: %q`, long), warning("second", db, "Denied", "the cloud says no"))
	waitCause(e, "db", "Pending", "Denied", "the cloud says no")
	b.ExpectNoWrites(func() {
		for i := range 6 {
			e.Patch("event/"+[]string{"second", "first"}[i%2], `{count: %d, lastTimestamp: %q}`, i+2, stamp(time.Now().Add(time.Duration(i)*time.Second)))
		}
	})
	for _, s := range parents.Statuses("db") {
		if s.Phase != "Pending" || strings.Contains(s.Message, "wrong") {
			t.Errorf("an Event that must be ignored gave %s: %s", s.Phase, s.Message)
		}
	}

	e.PatchStatus(db.Ref(), `status: {conditions: [{type: Ready, status: Unknown, reason: Reconciling}, {type: Authorized, status: "True", lastTransitionTime: %q}]}`, stamp(time.Now().Add(time.Minute)))
	e.WaitStatus("db", func(s harness.Status) bool { return strings.Contains(s.Message, "Reconciling") })
}

func TestWithoutTheSourcesOfCausesAChildSpeaksForItself(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	e.Create(harness.Parent("web"), topOnly("Deployment", "web").Behave("pull-error"))
	sources := unfiltered("pods", "replicasets", "events")

	b := e.StartBrood("--explain=false")
	waitCause(e, "web", "Pending", "ReplicasUnavailable", "0 of 1")
	b.Settle()
	if sent := b.Proxy.Requests(sources); len(sent) > 0 {
		t.Errorf("with --explain=false, Brood sent %v", sent)
	}

	b.Args = nil
	forbidden := b.Proxy.Fail(sources, http.StatusForbidden)
	b.Restart()
	e.Until("all three have been refused", func() bool { return len(b.Proxy.Requests(unfiltered("events"))) > 2 })
	e.Patch("deployment/web", `spec: {replicas: 2}`)
	waitCause(e, "web", "Pending", "ReplicasUnavailable", "0 of 2")
	if n := strings.Count(b.Log(), "Cannot read the Pods and Events"); n != 1 {
		t.Errorf("the missing right is logged %d times, want once:\n%s", n, b.Log())
	}

	forbidden.Lift()
	waitCause(e, "web", "Degraded", "ImagePullBackOff", "Pod/web-")
}
