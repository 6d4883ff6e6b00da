package hooks

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

const lastApplied = "metacontroller.k8s.io/last-applied-configuration"

// convert starts Brood on what the plugin makes of a CompositeController for Widgets.
func (f *fixture) convert(spec string) {
	source := harness.NewObject("metacontroller.k8s.io/v1alpha1", "CompositeController", f.ParentKind(f.widgets, label).GetName()).
		With(`spec: {parentResource: {apiVersion: %s, resource: %s}, hooks: {sync: {webhook: {url: %q}}}}`,
			f.widgets.New("w").GetAPIVersion(), f.widgets.Plural(), f.server.URL+"/sync").
		With("spec: " + strings.ReplaceAll(spec, "URL", f.server.URL))
	encoded, err := source.MarshalJSON()
	f.Must(err)
	f.kind = f.Apply(f.KubectlBrood("convert", "-f", f.WriteFile("controller.json", string(encoded)))).Ref()
	f.brood.Start()
}

// compatible serves Widgets by Metacontroller's rules, and creates none.
func compatible(t *testing.T, spec string, h handler) *fixture {
	f := prepare(t, h)
	f.server.Start()
	f.Create(f.widgets.CRD())
	f.convert(spec)
	return f
}

func member(name, image string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: w}},
  spec: {containers: [{name: c, image: %s, env: [{name: A, value: "1"}, {name: A, value: "2"}], resources: {requests: {cpu: 0.5}}}]}}`, name, image)
}

// asMetacontrollerMakes returns a desired child with the record and the owner that Metacontroller gives it.
func (f *fixture) asMetacontrollerMakes(desired string, parent harness.Object) harness.Object {
	o := harness.NewObject("v1", "Pod", "").With("%s", desired).With(`metadata: {namespace: %s}`, f.Namespace)
	record, err := json.Marshal(o.Object)
	f.Must(err)
	o.SetAnnotations(map[string]string{lastApplied: string(record)})
	return o.ControlledBy(parent)
}

func TestLiveFamilyIsHandedOverRolledThroughAKillAndDeleted(t *testing.T) {
	names := []string{"c", "a", "b"}
	f := prepare(t, func(w http.ResponseWriter, c call) {
		if pods := len(c.Children["Pod.v1"]); c.Finalizing {
			says(`{status: {pods: %d}, finalized: %t}`, pods, pods == 0)(w, c)
			return
		}
		image := c.parent().Field("spec.image")
		says(`{status: {pods: %d}, children: [%s, %s, %s]}`, len(c.Children["Pod.v1"]), member("c", image), member("a", image), member("b", image))(w, c)
	})
	f.server.Start()
	theirs := "metacontroller.io/compositecontroller-" + f.ParentKind(f.widgets, label).GetName()
	parent := f.Create(f.widgets.CRD(), f.widgets.New("w").
		With(`{metadata: {finalizers: [%s, example.com/other]}, spec: {image: one, selector: {matchLabels: {app: w}}}}`, theirs))
	for _, name := range names {
		f.Create(f.asMetacontrollerMakes(member(name, "one"), parent).After(node.Run))
	}
	pods := f.Record("pods")
	deleted := func() (gone []string) {
		for _, change := range pods.Changes() {
			if change.Type == watch.Deleted {
				gone = append(gone, change.GetName())
			}
		}
		return gone
	}

	f.convert(`{hooks: {finalize: {webhook: {url: URL/finalize}}},
  childResources: [{apiVersion: v1, resource: pods, updateStrategy: {method: RollingRecreate, statusChecks: {conditions: [{type: Ready, status: "True"}]}}}]}`)
	expect(t, f.WaitField(f.w, "status.pods", "3"), "metadata.finalizers", `["example.com/other","brood.dev/hook"]`)
	f.waitUpdated("OnLatestRevision")
	if conditions := f.Get(f.w).Field("status.conditions"); !strings.Contains(conditions, "lastTransitionTime") {
		t.Errorf("the usual schema of conditions would refuse %s", conditions)
	}
	f.Until("the take-over is recorded", func() bool { return strings.Contains(f.Kubectl("get", "events"), "took over Pod/") })
	f.brood.ExpectNoWrites(f.brood.Restart)
	if gone := deleted(); len(gone) > 0 {
		t.Fatalf("the hand-over deleted %v", gone)
	}

	f.Patch(f.w, `spec: {image: two}`)
	for i, name := range names {
		f.WaitFor("pod/"+name, func(o harness.Object) bool { return strings.Contains(o.Field("spec.containers"), `"two"`) })
		if i == 0 {
			f.waitUpdated("Pod c has no condition Ready")
			f.brood.Restart()
		}
		f.Until("the record shows the deletion", func() bool { return len(deleted()) > i })
		f.brood.Settle()
		if gone := deleted(); !slices.Equal(gone, names[:i+1]) {
			t.Fatalf("%v have been deleted before %s is ready", gone, name)
		}
		f.SetPod(name, node.Run)
	}
	f.waitUpdated("OnLatestRevision")

	f.Delete(f.w)
	expect(t, f.WaitField(f.w, "metadata.finalizers", `["example.com/other"]`), "status.pods", "0")
	f.Patch(f.w, `metadata: {finalizers: null}`)
	f.WaitGone(f.w)
}

func (f *fixture) waitUpdated(words string) {
	f.WaitFor(f.w, func(o harness.Object) bool { return strings.Contains(o.Field("status.conditions"), words) })
}

func TestMetacontrollersFinalizerIsTakenOverFromADeletedOrDeselectedParent(t *testing.T) {
	f := prepare(t, func(w http.ResponseWriter, c call) { says(`{status: {by: %q}, finalized: true}`, c.path)(w, c) })
	f.server.Start()
	held := fmt.Sprintf(`metadata: {finalizers: [metacontroller.io/compositecontroller-%s]}`, f.ParentKind(f.widgets, label).GetName())
	f.Create(f.widgets.CRD(), f.widgets.New("deleted").With(held).Label("tier", "a"), f.widgets.New("w").With(held).Label("tier", "a"), f.widgets.New("other").With(held))
	f.Delete(f.widgets.Ref("deleted"))
	f.convert(`{generateSelector: true, parentResource: {labelSelector: {matchLabels: {tier: a}}}, hooks: {finalize: {webhook: {url: URL/finalize}}}}`)

	f.WaitGone(f.widgets.Ref("deleted"))
	f.waitCall("for the deleted parent", func(c call) bool { return c.Finalizing && c.parent().GetName() == "deleted" })
	expect(t, f.WaitField(f.widgets.Ref("other"), "metadata.finalizers", ""), "status.by", "/finalize")
	f.WaitField(f.w, "status.by", "/sync")

	// Without its finalizer the parent would not be Brood's, and its last status would be lost.
	failing := f.brood.Proxy.Fail(proxy.And(proxy.StatusWrites, proxy.Name("w")), http.StatusServiceUnavailable)
	f.Patch(f.w, `metadata: {labels: {tier: b}}`)
	f.Until("the status is tried again", func() bool { return failing.Hits() > 1 })
	expect(t, f.Get(f.w), "metadata.finalizers", `["`+finalizer+`"]`)
	failing.Lift()
	expect(t, f.WaitField(f.w, "metadata.finalizers", ""), "status.by", "/finalize")
	f.brood.ExpectNoWrites(f.brood.Restart)
}

func TestTwoControllersDivideAKindByLabel(t *testing.T) {
	f := compatible(t, `{generateSelector: true, parentResource: {labelSelector: {matchLabels: {tier: a}}},
  childResources: [{apiVersion: v1, resource: configmaps}], hooks: {finalize: {webhook: {url: URL/finalize}}}}`,
		func(w http.ResponseWriter, c call) {
			says(`{status: {by: %q}, finalized: true, children: [%s]}`, c.path, configMap("a", `{}`))(w, c)
		})
	second := restated(f.Get(f.kind), f.Get(f.kind).GetName()+"-b").
		With(`spec: {when: 'parent.metadata.labels.tier == "b"', hook: {sync: {url: %q}, finalize: {url: %q}}}`, f.server.URL+"/b", f.server.URL+"/finalize-b")
	f.WaitVerdict(f.Create(second).Ref(), "Accepted")
	f.Create(f.widgets.New("w").Label("tier", "a"))
	f.WaitField(f.w, "status.by", "/sync")
	first := f.waitExists("configmap/a")
	f.brood.ExpectNoWrites(f.brood.Restart)
	f.Delete("configmap/a")
	f.WaitFor("configmap/a", func(o harness.Object) bool { return o.GetUID() != first.GetUID() })

	f.Patch(f.w, `metadata: {labels: {tier: b}}`)
	expect(t, f.WaitField(f.w, "status.by", "/b"), "metadata.finalizers", `["brood.dev/hook"]`)
	f.waitCall("to finalize by the first", func(c call) bool { return c.path == "/finalize" })
	f.Delete(f.w)
	f.WaitGone(f.w)
	f.waitCall("to finalize by the second", func(c call) bool { return c.path == "/finalize-b" })

	// What the first holds is let go with it.
	left := f.Create(f.widgets.New("left").Label("tier", "a")).Ref()
	f.WaitField(left, "status.by", "/sync")
	f.brood.Settle()
	f.Delete(f.kind)
	f.WaitFor(left, func(o harness.Object) bool { return len(o.GetFinalizers()) == 0 })
}

func restated(o harness.Object, name string) harness.Object {
	return harness.NewObject(o.GetAPIVersion(), o.GetKind(), name).With(`spec: %s`, o.Field("spec"))
}

func TestOrphansAreAdoptedAndOthersObjectsAreNot(t *testing.T) {
	const wanted = `{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, labels: {app: w}}, data: {v: one}}`
	f := prepare(t, says(`children: [`+wanted+`, `+wanted+`]`, "orphan", "controlled"))
	f.server.Start()
	elsewhere := f.NewNamespace()
	f.brood.Namespaces = append(f.brood.Namespaces, elsewhere.Namespace)
	matching := func(kind, name string) harness.Object { return harness.NewObject("v1", kind, name).Label("app", "w") }
	orphan := f.Create(f.widgets.CRD(), matching("ConfigMap", "orphan").With(`data: {v: one}`))
	foreign := elsewhere.Create(matching("ConfigMap", "foreign"))
	boss := f.Create(harness.NewObject("v1", "ConfigMap", "unmatched"))
	untouched := []harness.Object{boss, f.Create(matching("ConfigMap", "controlled").ControlledBy(boss)), f.Create(matching("Secret", "unlisted"))}
	f.convert(`{childResources: [{apiVersion: v1, resource: configmaps, updateStrategy: {method: Recreate}}]}`)
	f.Patch(f.kind, `spec: {childNamespaces: ["*"]}`)
	f.Create(f.widgets.New("w"))
	f.WaitWarning("w", "Invalid", "spec.selector needs")

	parent := f.Patch(f.w, `spec: {selector: {matchLabels: {app: w}}}`)
	f.WaitWarning("w", "ChildRefused", "ConfigMap/controlled")
	adopted := f.WaitFor(orphan.Ref(), func(o harness.Object) bool { return o.GetAnnotations()[lastApplied] != "" })
	if adopted.GetUID() != orphan.GetUID() || !metav1.IsControlledBy(adopted, parent) {
		t.Errorf("the orphan is now %s", adopted.Field("metadata"))
	}
	for _, c := range f.received() {
		if seen := c.Children["ConfigMap.v1"]; len(seen) != 1 || strings.Contains(string(c.body), "brood.dev/child") {
			t.Errorf("the hook was shown %v", seen)
		}
	}

	f.change(says(`children: []`))
	f.WaitGone(orphan.Ref())
	for _, o := range untouched {
		expect(t, f.Get(o.Ref()), "metadata.resourceVersion", o.GetResourceVersion())
	}
	expect(t, elsewhere.Get(foreign.Ref()), "metadata.resourceVersion", foreign.GetResourceVersion())
}

func TestChildThatStopsMatchingIsLetGo(t *testing.T) {
	f := compatible(t, `{generateSelector: true, childResources: [{apiVersion: v1, resource: configmaps}]}`, says(`children: [%s]`, configMap("a", `{}`)))
	parent := f.Create(f.widgets.New("w"))
	expect(t, f.waitExists("configmap/a"), "metadata.labels.controller-uid", string(parent.GetUID()))
	f.Patch("configmap/a", `metadata: {labels: {controller-uid: null}}`)
	expect(t, f.WaitField("configmap/a", "metadata.ownerReferences", ""), "metadata.labels", "")
}

func TestRepliesDoWhatTheyDoUnderMetacontroller(t *testing.T) {
	const secret = `{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: %s}}`
	f := compatible(t, `{generateSelector: true, childResources: [
  {apiVersion: v1, resource: configmaps, updateStrategy: {method: Recreate}}, {apiVersion: v1, resource: secrets, updateStrategy: {method: InPlace}}]}`,
		says(`{status: {x: z}, children: [%s, `+secret+`]}`, configMap("a", `{v: one}`), "v"))
	f.Create(f.widgets.New("w"))
	first := f.waitExists("configmap/a")
	f.waitExists("secret/s")
	f.brood.ExpectNoWrites(func() {
		f.Patch("configmap/a", `data: {theirs: kept}`)
		f.Patch("secret/s", `stringData: {theirs: kept}`)
	})
	if c := f.received()[0]; c.Controller["kind"] != "CompositeController" {
		t.Errorf("the controller is %v", c.Controller)
	}

	f.Patch("configmap/a", `data: {v: drifted}`)
	expect(t, f.WaitFor("configmap/a", func(o harness.Object) bool { return o.GetUID() != first.GetUID() }), "data", `{"v":"one"}`)
	f.change(says(`children: [{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {new: v}}]`))
	f.WaitField("secret/s", "data", `{"new":"dg==","theirs":"a2VwdA=="}`)

	f.change(says(`{}`))
	f.WaitGone("secret/s")
	expect(t, f.waitObserved(), "status.x", "")

	f.change(func(w http.ResponseWriter, _ call) { w.WriteHeader(http.StatusTeapot) })
	f.WaitWarning("w", "SyncError", "418")
}

func TestChildrenComeAtTheirVersionAndByTheHooksWireFormat(t *testing.T) {
	f := compatible(t, `{generateSelector: true, hooks: {sync: {version: v2}},
  childResources: [{apiVersion: autoscaling/v1, resource: horizontalpodautoscalers}, {apiVersion: v1, resource: endpoints}]}`,
		says(`children: [{apiVersion: v1, kind: Endpoints, metadata: {name: e}}, {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: h},
  spec: {maxReplicas: 2, targetCPUUtilizationPercentage: 50, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d}}}]`))
	f.Create(f.widgets.New("w"))
	f.waitCall("with both", func(c call) bool {
		scaler := c.Children["HorizontalPodAutoscaler.autoscaling/v1"][f.Namespace+"/h"]
		return c.Children["Endpoints.v1"][f.Namespace+"/e"] != nil && strings.Contains(fmt.Sprint(scaler["spec"]), "targetCPUUtilizationPercentage")
	})
	f.change(says(`{childrne: []}`))
	f.WaitWarning("w", "HookFailed", "childrne", "unknown")
}

// copier asks for related objects by a rule in the parent's spec, and answers as told.
func copier(sync handler) handler {
	return func(w http.ResponseWriter, c call) {
		if c.path != "/customize" {
			sync(w, c)
			return
		}
		says(`relatedResources: %s`, c.parent().Field("spec.related"))(w, c)
	}
}

func (c call) related() (related map[string]map[string]map[string]any) {
	var body struct{ Related json.RawMessage }
	_ = json.Unmarshal(c.body, &body)
	_ = yaml.Unmarshal(body.Related, &related)
	return related
}

// listRelated puts the names of the related objects in the status.
func listRelated(w http.ResponseWriter, c call) {
	var names []string
	for _, objects := range c.related() {
		for name, object := range objects {
			if object["data"] != nil {
				name += "+data"
			}
			names = append(names, name)
		}
	}
	slices.Sort(names)
	says(`status: {related: %q}`, strings.Join(names, " "))(w, c)
}

func TestRelatedObjectsKeepToTheParentsReach(t *testing.T) {
	f := prepare(t, copier(listRelated))
	f.server.Start()
	near, far := f.NewNamespace(), f.NewNamespace()
	f.brood.Namespaces = append(f.brood.Namespaces, near.Namespace, far.Namespace)
	for _, e := range []*harness.Env{f.Env, near, far} {
		e.Create(harness.NewObject("v1", "Secret", "s").Label("shared", "yes").With(`stringData: {k: v}`))
	}
	f.Create(f.widgets.CRD())
	f.convert(`{generateSelector: true, hooks: {sync: {version: v2}, customize: {version: v2, webhook: {url: URL/customize}}}}`)
	f.Create(f.widgets.New("w").With(`spec: {related: [{apiVersion: v1, resource: secrets, labelSelector: {matchLabels: {shared: "yes"}}}]}`))
	waitRelated := func(names ...string) {
		slices.Sort(names)
		f.WaitField(f.w, "status.related", strings.Join(names, " "))
	}
	waitRelated(f.Namespace + "/s")

	f.Patch(f.kind, `spec: {childNamespaces: [%s], hook: {secretData: true}}`, near.Namespace)
	waitRelated(f.Namespace+"/s+data", near.Namespace+"/s+data")
	f.Delete("secret/s")
	waitRelated(near.Namespace + "/s+data")

	f.Patch(f.w, `spec: {related: [{apiVersion: v1, resource: namespaces, names: [%s]},
  {apiVersion: v1, resource: secrets, namespaceSelector: {matchLabels: {chosen: %s}}}]}`, far.Namespace, f.Namespace)
	waitRelated(far.Namespace)
	f.Kubectl("label", "namespace", near.Namespace, far.Namespace, "chosen="+f.Namespace)
	waitRelated(far.Namespace, near.Namespace+"/s+data")

	f.Patch(f.w, `spec: {related: [{apiVersion: v1, resource: secrets, namespace: %s}]}`, far.Namespace)
	f.WaitWarning("w", "HookFailed", far.Namespace, "childNamespaces")
}

func TestClusterScopedParentHasChildrenInTheNamespacesThatItReaches(t *testing.T) {
	f := prepare(t, nil)
	f.server.Start()
	other := f.NewNamespace()
	f.brood.Namespaces = append(f.brood.Namespaces, other.Namespace)
	const copyIn = `{apiVersion: v1, kind: ConfigMap, metadata: {name: copy, namespace: %q}}`
	class := fmt.Sprintf(`{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: %s}, value: 1}`, f.Namespace)
	f.answer(says(`children: [`+copyIn+`, `+copyIn+`, %s]`, f.Namespace, other.Namespace, class))
	f.Create(f.widgets.CRD().With(`spec: {scope: Cluster}`))
	f.convert(`{generateSelector: true, childResources: [{apiVersion: v1, resource: configmaps}, {apiVersion: scheduling.k8s.io/v1, resource: priorityclasses}]}`)
	f.Create(f.widgets.New("w"))
	f.waitCall("with all three", func(c call) bool {
		copies := c.Children["ConfigMap.v1"]
		return copies[f.Namespace+"/copy"] != nil && copies[other.Namespace+"/copy"] != nil && c.Children["PriorityClass.scheduling.k8s.io/v1"][f.Namespace] != nil
	})

	f.change(says(`children: [`+copyIn+`]`, f.Namespace))
	other.WaitGone("configmap/copy")
	f.WaitGone("priorityclass/" + f.Namespace)
	f.Patch(f.kind, `spec: {childNamespaces: [%s]}`, f.Namespace)
	f.WaitVerdict(f.kind, "Accepted")
	f.change(says(`children: [`+copyIn+`]`, other.Namespace))
	f.WaitVerdict(f.kind, "HookFailed", other.Namespace, "out of reach")
	f.Get("configmap/copy")
}
