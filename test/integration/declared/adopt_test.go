package declared

import (
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

// halfway has a claim that is never updated, a step that has ended, one that runs and one that waits.
const halfway = `
  {name: data, updatePolicy: Never, template: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}},
  {name: settings, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {v: one}}},
  {name: migrate, ` + pod + `}, {name: load, dependsOn: [migrate], ` + pod + `}, {name: publish, dependsOn: [load], ` + pod + `}`

func (e env) reachHalfway() (children []harness.Object) {
	e.declare("etl", halfway)
	migrate := e.podOf("migrate")
	e.SetPod(migrate, node.Succeed)
	e.SetPod(e.podOf("load"), node.Run)
	e.WaitFor("pod/"+migrate, func(o harness.Object) bool { return len(o.GetFinalizers()) == 0 })
	e.WaitFor(e.history().Ref(), func(o harness.Object) bool { return strings.Contains(o.Field("runs"), `"Started"`) })
	return e.children()
}

func (e env) children() []harness.Object {
	return slices.Concat(e.List("pods", childLabel), e.List("configmaps", childLabel), e.List("persistentvolumeclaims", childLabel))
}

func (e env) history() (found harness.Object) {
	e.Until("there is a history", func() bool {
		all := e.List("runhistories", "")
		if len(all) > 0 {
			found = all[0]
		}
		return len(all) > 0
	})
	return found
}

// restored returns an object as a backup tool creates it: with a new UID, and no
// owners or field managers. A Pod keeps its status, in place of running again.
func restored(o harness.Object) harness.Object {
	fresh := harness.NewObject(o.GetAPIVersion(), o.GetKind(), o.GetName())
	for field, value := range o.DeepCopy().Object {
		if field != "metadata" && (field != "status" || o.GetKind() == "Pod") {
			fresh.Object[field] = value
		}
	}
	fresh.SetLabels(o.GetLabels())
	fresh.SetFinalizers(o.GetFinalizers())
	unstructured.RemoveNestedField(fresh.Object, "spec", "volumeName")
	return fresh
}

// expectResumed checks that each object is the parent's, and that the workflow goes on from halfway.
func (e env) expectResumed(b *harness.Brood, left []harness.Object) {
	parent := e.Get("parent/etl")
	for _, o := range left {
		now := e.WaitFor(o.Ref(), func(now harness.Object) bool { return metav1.IsControlledBy(now, parent) })
		if now.GetUID() != o.GetUID() {
			e.t.Errorf("%s was made again", o.Ref())
		}
	}
	load := e.podOf("load")
	e.waitEvents("Adopted", "RunHistory/", "PersistentVolumeClaim/data")
	b.Settle()
	if !slices.Contains(e.Get("pod/"+load).GetFinalizers(), finalizer) {
		e.t.Error("the running try is not held for its result")
	}
	b.ExpectNoWrites(b.Restart)
	e.SetPod(load, node.Succeed)
	e.SetPod(e.podOf("publish"), node.Succeed)
	e.WaitStatus("etl", func(s harness.Status) bool {
		return s.Counts["succeeded"] == 3 && s.Counts["total"] == 5 && s.Counts["degraded"] == 0
	})
	if creates := b.Proxy.Requests(podCreates); len(creates) != 1 {
		e.t.Errorf("%d Pods were created, want only the last step's", len(creates))
	}
}

// startWithASlowSweep has the sweep find the running try with no controller, and release it only after its adoption.
func (e env) startWithASlowSweep(b *harness.Brood) {
	releases := proxy.And(proxy.Resource("pods"), func(r proxy.Request) bool { return strings.Contains(string(r.Body), "/metadata/finalizers") })
	release, adoption := b.Proxy.Hold(releases), b.Proxy.Hold(proxy.And(proxy.Writes, proxy.Resource("runhistories")))
	b.Start()
	e.Until("the try is being released", func() bool { return release.Hits() > 0 })
	adoption.Lift()
	e.WaitFor("pod/"+e.podOf("load"), func(o harness.Object) bool { return metav1.GetControllerOf(o) != nil })
	release.Lift()
	e.Until("the release is answered", func() bool { return b.Proxy.Requests(releases)[0].Code != 0 })
}

func TestRestoredParentGoesOnWhereItWas(t *testing.T) {
	for _, order := range []string{
		"start children history parent", "start history children parent",
		"parent history children start", "parent children history start", "parent children history race",
		"start suspended history children resume", "start suspended children history resume",
	} {
		t.Run(order, func(t *testing.T) {
			from, b := setUp(t)
			children := from.reachHalfway()
			b.Kill()
			history, parent := from.history(), restored(from.Get("parent/etl")).With(`spec: {adopt: true}`)

			e := env{from.NewNamespace(), t}
			b = e.newBrood(fewKinds)
			var left []harness.Object
			for step := range strings.FieldsSeq(order) {
				switch step {
				case "start":
					b.Start()
				case "race":
					e.startWithASlowSweep(b)
				case "parent":
					e.Create(parent)
				case "suspended":
					e.Create(parent.With(`spec: {suspend: true}`))
				case "resume":
					e.Patch("parent/etl", `spec: {suspend: false}`)
				case "history":
					left = append(left, e.Create(restored(history)))
				case "children":
					for _, o := range children {
						// A backup leaves out the Pods that have ended.
						if !finished(o) {
							left = append(left, e.Create(restored(o)))
						}
					}
				}
				if b.Running() {
					b.Settle()
				}
			}
			e.expectResumed(b, left)
		})
	}
}

// The garbage collector may miss a dependent while it is first reading new kinds.
func (e env) warmUpGarbageCollector() {
	e.Create(harness.Parent("first"))
	e.Kubectl("delete", "parent", "first", "--cascade=orphan")
}

func TestParentThatIsMadeAgainAdoptsItsOrphansThroughALaggingWatch(t *testing.T) {
	e, b := setUp(t)
	e.warmUpGarbageCollector()
	left := append(e.reachHalfway(), e.history())
	for range 2 { // the second time, the history has been adopted before
		lag := b.Proxy.Stall(proxy.And(proxy.Verb("watch"), proxy.Resource("runhistories")))
		e.Kubectl("delete", "parent", "etl", "--cascade=orphan")
		b.Proxy.Forget()
		parent := e.Create(harness.Parent("etl").With(`spec: {adopt: true, children: [%s]}`, halfway))
		e.Until("Brood looks for a history live", func() bool {
			return len(b.Proxy.Requests(proxy.And(proxy.Verb("list"), proxy.Resource("runhistories")))) > 0
		})
		lag.Lift()
		e.WaitFor("configmap/settings", func(o harness.Object) bool { return metav1.IsControlledBy(o, parent) })
		b.Settle() // a child that is being written as it is orphaned can be lost
	}
	e.expectResumed(b, left)

	e.Delete("parent/etl")
	for _, o := range left {
		e.WaitGone(o.Ref())
	}
}

func TestAdoptedJobHasItsTTLWithheldAgain(t *testing.T) {
	const children = `{name: a, job: {image: app, ttlSecondsAfterFinished: 0}}, {name: b, job: {image: app, args: ["${= steps.a.output }"]}}`
	e, _ := setUp(t)
	e.warmUpGarbageCollector()
	e.declare("p", children)
	producer := e.await("jobs", childLabel+"=a")
	e.WaitFor(e.history().Ref(), func(o harness.Object) bool { return strings.Contains(o.Field("runs"), string(producer.GetUID())) })
	e.Kubectl("delete", "parent", "p", "--cascade=orphan")
	e.WaitField(producer.Ref(), "spec.ttlSecondsAfterFinished", "0")

	parent := e.Create(harness.Parent("p").With(`spec: {adopt: true, children: [%s]}`, children))
	adopted := e.WaitFor(producer.Ref(), func(o harness.Object) bool { return metav1.IsControlledBy(o, parent) })
	if ttl := adopted.Field("spec.ttlSecondsAfterFinished"); ttl != "" || !slices.Contains(adopted.GetFinalizers(), finalizer) {
		t.Errorf("the TTL is %q, and the finalizers are %v", ttl, adopted.GetFinalizers())
	}
}

func TestWebAppIsAdoptedWithoutItsHistory(t *testing.T) {
	e := newEnv(t)
	e.StartNode(nil)
	e.start()
	const example = "deploy/examples/workflow-web-app.yaml"
	e.ApplyFile(example)
	e.WaitProgress("shop", "Ready", "3/3")
	history := e.history()
	e.Kubectl("delete", "parent", "shop", "--cascade=orphan")
	e.Delete(history.Ref())
	pods, claim := e.Record("pods"), e.Get("persistentvolumeclaim/shop-data")

	e.ApplyFile(example)
	status := e.WaitStatus("shop", func(s harness.Status) bool { return strings.Contains(s.Message, "NameTaken") })
	if !strings.Contains(status.Message, "spec.adopt: true") || strings.Contains(status.Message, "delete") {
		t.Errorf("the advice is %q", status.Message)
	}
	parent := e.Patch("parent/shop", `spec: {adopt: true}`)
	e.WaitProgress("shop", "Ready", "3/3")
	if now := e.Get(claim.Ref()); now.GetUID() != claim.GetUID() || !metav1.IsControlledBy(now, parent) {
		t.Errorf("the claim is now %s", now.Field("metadata"))
	}
	if slices.ContainsFunc(pods.Changes(), func(c harness.Change) bool { return c.Type == watch.Deleted }) {
		t.Error("a Pod was replaced")
	}
}

func TestAdoptionKeepsToItsOwn(t *testing.T) {
	from, b := setUp(t)
	const four = `{name: m, forEach: {items: [controlled, foreign, other, plain]}, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${= item }"}}}`
	from.declare("etl", four)
	from.WaitProgress("etl", "Ready", "4/4")
	b.Settle()
	b.Kill()
	backup := func(name string) harness.Object { return restored(from.Get("configmap/" + name)) }

	e, elsewhere := env{from.NewNamespace(), t}, from.NewNamespace()
	untouched := map[*harness.Env][]harness.Object{
		e.Env: {
			e.Create(backup("controlled").ControlledBy(e.Create(harness.NewObject("v1", "ConfigMap", "boss")))),
			e.Create(backup("other").Label("brood.dev/parent", "other")),
			e.Create(harness.ConfigMap("plain", "etl")),
			e.Create(restored(from.history()).With(`parent: {kind: Widget}`)),
		},
		elsewhere: {
			elsewhere.Create(backup("foreign").Label("brood.dev/parent-namespace", e.Namespace)),
			elsewhere.Create(restored(from.history())),
		},
	}
	b = e.newBrood(fewKinds)
	b.Namespaces = []string{e.Namespace, elsewhere.Namespace}
	b.Start()
	e.Create(harness.Parent("etl").With(`spec: {adopt: true, childNamespaces: [%s], children: [%s]}`, elsewhere.Namespace, four))
	e.WaitStatus("etl", func(s harness.Status) bool { return s.Counts["degraded"] == 3 })
	e.WaitFor("configmap/foreign", func(harness.Object) bool { return true })
	for in, objects := range untouched {
		for _, o := range objects {
			if now := in.Get(o.Ref()); now.GetResourceVersion() != o.GetResourceVersion() {
				t.Errorf("%s has changed to %s", o.Ref(), now.Field("metadata"))
			}
		}
	}
}
