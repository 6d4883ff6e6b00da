package hooks

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/proxy"
)

func TestChildrenAreCreatedLeftAloneAndDeleted(t *testing.T) {
	f := start(t, `{}`, says(`children: [%s, %s]`, configMap("a", `{v: one}`), configMap("b", `{}`)))
	a := f.waitExists("configmap/a")
	if !metav1.IsControlledBy(a, f.Get(f.w)) || a.GetLabels()[label] != "w" {
		t.Errorf("the child's metadata is %s", a.Field("metadata"))
	}
	f.waitExists("configmap/b")
	f.WaitField(f.kind, "status.kinds", `["ConfigMap"]`)

	f.change(says(`status: {only: status}`))
	f.waitObserved()
	f.brood.ExpectNoWrites(f.brood.Restart)
	f.Get("configmap/b")

	f.brood.Kill()
	f.change(says(`children: [%s]`, configMap("a", `{v: two}`)))
	f.brood.Start()
	f.WaitGone("configmap/b")
	f.brood.Settle()
	expect(t, f.Get("configmap/a"), "data.v", "one")

	f.Delete("configmap/a")
	f.WaitField("configmap/a", "data.v", "two")
}

func TestApplyUpdatesInPlaceAndRepairs(t *testing.T) {
	f := start(t, `{hook: {updatePolicies: [{kind: cm, updatePolicy: Apply}]}}`, says(`children: [%s]`, configMap("a", `{v: one, old: x}`)))
	uid := f.waitExists("configmap/a").GetUID()
	f.Patch("configmap/a", `data: {theirs: kept}`)

	f.change(says(`children: [%s]`, configMap("a", `{v: two}`)))
	expect(t, f.WaitField("configmap/a", "data", `{"theirs":"kept","v":"two"}`), "metadata.uid", string(uid))
	f.Patch("configmap/a", `data: {v: drifted}`)
	f.WaitField("configmap/a", "data.v", "two")

	f.brood.Kill()
	f.Patch("configmap/a", `data: {v: drifted}`)
	f.brood.Start()
	f.WaitField("configmap/a", "data.v", "two")
	f.brood.ExpectNoWrites(f.brood.Restart)
}

func TestApplyRepairsAListThatHasGrownAndASecret(t *testing.T) {
	f := start(t, `{childKinds: [PodTemplate, Secret], hook: {updatePolicies: [{kind: PodTemplate, updatePolicy: Apply}, {kind: Secret, updatePolicy: Apply}]}}`,
		says(`children: [{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {k: b25l}},
  {apiVersion: v1, kind: PodTemplate, metadata: {name: p}, template: {spec: {containers: [{name: c, image: i, args: [serve]}]}}}]`))
	containers := f.waitExists("podtemplate/p").Field("template.spec.containers")
	f.waitExists("secret/s")
	// The first round is held against Brood's own apply, and the second against what a new process has found.
	for range 2 {
		f.Patch("podtemplate/p", `template: {spec: {containers: [{name: c, image: i, args: [serve, --debug]}]}}`)
		f.Patch("secret/s", `data: {k: dHdv}`)
		f.WaitField("podtemplate/p", "template.spec.containers", containers)
		f.WaitField("secret/s", "data.k", "b25l")
		f.brood.ExpectNoWrites(func() {
			f.brood.Restart()
			restarted := time.Now()
			f.Patch(f.w, `metadata: {annotations: {at: "%d"}}`, restarted.UnixNano())
			f.waitCall("after the restart", func(c call) bool { return c.time.After(restarted) })
		})
	}
}

func TestRecreateReplacesAChildOnceForEachChange(t *testing.T) {
	// The server respells the quantity, which is no reason to make the Pod again.
	const pod = `children: [{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: %s, resources: {requests: {cpu: 0.5}}}]}}]`
	f := start(t, `{childKinds: [Pod], hook: {updatePolicies: [{kind: Pod, updatePolicy: Recreate}]}}`, says(pod, "one"))
	first := f.waitExists("pod/p")

	f.change(says(pod, "two"))
	f.WaitFor("pod/p", func(o harness.Object) bool {
		return o.GetUID() != first.GetUID() && strings.Contains(o.Field("spec.containers"), "two")
	})
	f.brood.ExpectNoWrites(f.brood.Restart)
	if deletes := f.brood.Proxy.Requests(proxy.And(proxy.Verb("delete"), proxy.Resource("pods"))); len(deletes) > 2 {
		t.Errorf("%d deletes for one change", len(deletes))
	}
}

func TestChildrenThatAreSentBackStayAsTheyAre(t *testing.T) {
	f := start(t, `{childKinds: [ConfigMap, Secret], hook: {updatePolicies: [{kind: ConfigMap, updatePolicy: Recreate}, {kind: Secret, updatePolicy: Apply}]}}`,
		says(`children: [%s, {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: v}}]`, configMap("a", `{}`)))
	f.Create(harness.NewObject("v1", "ConfigMap", "theirs").Label(label, "w").ChildOf("elsewhere"))
	f.waitCall("with all three", func(c call) bool { return len(c.Children["ConfigMap.v1"])+len(c.Children["Secret.v1"]) == 3 })
	f.WaitField(f.kind, "status.kinds", `["ConfigMap","Secret"]`)

	f.brood.ExpectNoWrites(func() {
		f.answer(func(w http.ResponseWriter, c call) {
			all := slices.AppendSeq(slices.Collect(maps.Values(c.Children["ConfigMap.v1"])), maps.Values(c.Children["Secret.v1"]))
			_ = json.NewEncoder(w).Encode(map[string]any{"children": all})
		})
		f.Patch(f.w, `metadata: {annotations: {echo: "on"}}`)
		f.waitCall("to echo", func(c call) bool { return c.parent().GetAnnotations()["echo"] == "on" })
		// A repair of this would erase the data, which the hook has not sent.
		edited := f.Patch("secret/s", `metadata: {labels: {brood.dev/applied: edited}}`)
		f.waitCall("with the edited Secret", func(c call) bool { return strings.Contains(string(c.body), `"`+edited.GetResourceVersion()+`"`) })
	})
	f.WaitVerdict(f.kind, "Accepted")
}

func TestObjectsThatBroodDidNotCreateAreNeverTouched(t *testing.T) {
	f := start(t, `{hook: {updatePolicies: [{kind: ConfigMap, updatePolicy: Apply}]}}`, says(`{}`))
	parent := f.waitObserved()
	var theirs []harness.Object
	for _, o := range []harness.Object{
		harness.NewObject("v1", "ConfigMap", "unlabelled"),
		harness.NewObject("v1", "ConfigMap", "listed").Label(label, "w"),
		harness.NewObject("v1", "ConfigMap", "copy").Label(label, "w").Label("brood.dev/child", "hook").ControlledBy(parent),
	} {
		theirs = append(theirs, f.Create(o))
	}

	f.change(says(`children: [%s, %s, %s]`, configMap("unlabelled", `{v: x}`), configMap("listed", `{v: x}`), configMap("free", `{}`)))
	f.WaitWarning("w", "ChildRefused", "ConfigMap/unlabelled", "did not create")
	f.waitObserved()
	f.Get("configmap/free")
	for _, o := range theirs {
		expect(t, f.Get(o.Ref()), "metadata.resourceVersion", o.GetResourceVersion())
	}

	f.Delete("configmap/unlabelled")
	f.WaitField("configmap/unlabelled", "data.v", "x")
	f.WaitVerdict(f.kind, "Accepted")
}

func TestChildThatLostItsLabelGetsItBack(t *testing.T) {
	f := start(t, `{}`, says(`children: [%s]`, configMap("a", `{}`)))
	uid := f.waitExists("configmap/a").GetUID()
	f.waitCall("with the child", func(c call) bool { return len(c.Children["ConfigMap.v1"]) == 1 })
	f.Patch("configmap/a", `metadata: {labels: null}`)
	expect(t, f.WaitFor("configmap/a", func(o harness.Object) bool { return o.GetLabels()[label] == "w" }), "metadata.uid", string(uid))

	f.change(says(`children: []`))
	f.WaitGone("configmap/a")
}

func TestChildThatTheServerRefusesHoldsUpNoOther(t *testing.T) {
	f := start(t, `{}`, says(`{status: {a: 1}, children: [%s, %s]}`, configMap("bad", `{"no key": x}`), configMap("good", `{}`)))
	f.WaitVerdict(f.kind, "ChildRefused", "cannot create ConfigMap/bad", "no key")
	f.WaitField(f.w, "status.a", "1")
	f.Get("configmap/good")
}

func TestReplyAboutAnOutdatedParentChangesNoChild(t *testing.T) {
	f := start(t, `{}`, says(`children: [%s]`, configMap("a", `{}`)))
	uid := f.waitExists("configmap/a").GetUID()
	f.brood.Settle()

	proceed := make(chan struct{})
	release := sync.OnceFunc(func() { close(proceed) })
	defer release()
	f.change(func(w http.ResponseWriter, c call) {
		<-proceed
		says(`children: [%s]`, configMap("outdated", `{}`))(w, c)
	})
	f.waitCall("for the second spec", func(c call) bool { return c.parent().Field("metadata.generation") == "2" })
	f.change(says(`children: [%s]`, configMap("a", `{}`)))
	release()

	f.waitObserved()
	expect(t, f.Get("configmap/a"), "metadata.uid", string(uid))
	if writes := f.brood.Proxy.Requests(proxy.Name("outdated")); len(writes) > 0 {
		t.Errorf("an outdated reply was followed: %s", writes[0])
	}
}

func TestChildThatIsOrphanedDuringACallIsNotDeleted(t *testing.T) {
	f := start(t, `{}`, says(`children: [%s]`, configMap("a", `{}`)))
	f.waitExists("configmap/a")
	f.WaitField(f.kind, "status.kinds", `["ConfigMap"]`)

	proceed := make(chan struct{})
	release := sync.OnceFunc(func() { close(proceed) })
	defer release()
	f.brood.Settle()
	f.change(func(w http.ResponseWriter, c call) {
		<-proceed
		says(`children: []`)(w, c)
	})
	f.waitCall("for the second spec", func(c call) bool { return c.parent().Field("metadata.generation") == "2" })
	f.Patch("configmap/a", `metadata: {ownerReferences: null}`)
	release()

	f.waitObserved()
	f.brood.Settle()
	f.Get("configmap/a")
}

func TestManyChildrenAreAllMadeThroughAKill(t *testing.T) {
	const total = 300
	var desired []string
	for i := range total {
		desired = append(desired, configMap(fmt.Sprint("c", i), `{}`))
	}
	f := start(t, `{}`, func(w http.ResponseWriter, c call) {
		says(`{status: {count: %d}, children: [%s]}`, len(c.Children["ConfigMap.v1"]), strings.Join(desired, ","))(w, c)
	})
	f.waitExists("configmap/c0")
	f.brood.Restart()
	f.WaitField(f.w, "status.count", fmt.Sprint(total))
	f.WaitVerdict(f.kind, "Accepted")
}

func TestClusterScopedParentGetsAStatusAndNoChildren(t *testing.T) {
	f := prepare(t, func(w http.ResponseWriter, c call) {
		says(`status: {names: %q}`, slices.Collect(maps.Keys(c.Children["ConfigMap.v1"])))(w, c)
	})
	f.server.Start()
	f.Create(f.widgets.CRD().With(`spec: {scope: Cluster}`), harness.NewObject("v1", "ConfigMap", "a").Label(label, "w"))
	f.serve(`{childNamespaces: [` + f.Namespace + `]}`)
	f.WaitField(f.w, "status.names", `["`+f.Namespace+`/a"]`)

	f.change(says(`children: [%s]`, configMap("b", `{}`)))
	f.WaitVerdict(f.kind, "HookFailed", "children[0]", "without a namespace")
}
