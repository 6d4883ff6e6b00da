package declared

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestNameTakenBySomeoneElseIsReportedAndTheirObjectUntouched(t *testing.T) {
	e, _ := setUp(t)
	parent := e.Create(harness.Parent("p"))
	theirs := []harness.Object{
		e.Create(harness.NewObject("v1", "ConfigMap", "taken").With("data: {whose: theirs}")),
		// As an operator that Brood replaces would have left it.
		e.Create(harness.Pod("taken", "p").ControlledBy(parent).After(node.Succeed)),
	}
	e.declare("p", `{name: a, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: taken}, data: {whose: ours}}},
{name: b, template: {apiVersion: v1, kind: Pod, metadata: {name: taken}, spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}`)
	e.WaitStatus("p", func(s harness.Status) bool {
		return len(s.Problems) == 2 && s.Problems[0].Reason == "NameTaken" && s.Problems[1].Reason == "NameTaken"
	})
	for _, o := range theirs {
		if e.Get(o.Ref()).GetResourceVersion() != o.GetResourceVersion() {
			t.Errorf("%s was changed", o.Ref())
		}
		e.Delete(o.Ref())
	}
	e.podOf("b")
	e.WaitField("configmap/taken", "data.whose", "ours")
}

func TestObjectThatAppearsDuringAnApplyIsNotTakenOver(t *testing.T) {
	for _, c := range []struct{ name, before string }{
		{"create", ""},
		{"update", `{name: a, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: raced}}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			e, b := setUp(t)
			if c.before != "" {
				e.declare("p", c.before)
				e.WaitPhase("p", "Ready")
			}
			inFlight := b.Proxy.Hold(proxy.And(proxy.Verb("patch"), proxy.Name("raced")))
			e.declare("p", `{name: a, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: raced}, data: {whose: ours}}}`)
			e.Until("the apply is on its way", func() bool { return inFlight.Hits() > 0 })
			e.Kubectl("delete", "configmap/raced", "--ignore-not-found")
			theirs := e.Create(harness.NewObject("v1", "ConfigMap", "raced"))
			inFlight.Lift()
			e.waitProblem("p", "Degraded", "NameTaken")
			if e.Get(theirs.Ref()).GetResourceVersion() != theirs.GetResourceVersion() {
				t.Error("their object was changed")
			}
		})
	}
}

func TestCreateOverQuotaIsRetriedAndCostsNoTry(t *testing.T) {
	e, b := setUp(t)
	e.Create(harness.NewObject("v1", "ResourceQuota", "none").With(`spec: {hard: {pods: "0"}}`))
	e.WaitPodsRefused("exceeded quota")
	e.declare("p", `{name: a, `+pod+`}`)
	e.waitProblem("p", "Degraded", "exceeded quota: none")

	// A new process has forgotten the refusal, and meets it again before it writes.
	b.Kill()
	b.Proxy.Forget()
	b.Start()
	e.Until("the Pod has been sent twice more", func() bool { return len(b.Proxy.Requests(podCreates)) >= 2 })
	if writes := b.Proxy.Requests(proxy.StatusWrites); len(writes) > 0 {
		t.Errorf("the restart wrote %s", writes[0].Body)
	}
	e.Delete("resourcequotas/none")
	e.SetPod(e.podOf("a"), node.Succeed)
	if e.WaitPhase("p", "Succeeded"); e.runs()["a"].Tries != 1 {
		t.Errorf("history: %+v", e.runs())
	}
}

func TestCreateWhileAWebhookIsDownIsRetried(t *testing.T) {
	e, _ := setUp(t)
	// The Service does not exist, so the server calls nobody.
	webhook := e.Create(harness.NewObject("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", e.Namespace).With(`
webhooks:
- name: down.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: %[1]s, name: missing}}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]`, e.Namespace))
	e.Until("the webhook is in force", func() bool {
		_, err := e.TryCreate(harness.Pod("", "").With("metadata: {generateName: probe-, labels: null}"))
		return err != nil && strings.Contains(err.Error(), "webhook")
	})
	e.declare("p", `{name: a, `+pod+`}`)
	e.waitProblem("p", "Degraded", "down.example.com")
	e.Delete(webhook.Ref())
	e.podOf("a")
}

func TestInvalidItemIsReportedAndStarvesNobody(t *testing.T) {
	e, _ := setUp(t)
	e.StartNode(nil)
	e.declare("p", `{name: a, parallelism: 1, forEach: {items: [not a label, good]}, `+itemPod+`}`)
	e.WaitProgress("p", "Degraded", "1/2")
	e.waitProblem("p", "Degraded", "Invalid", "not a label")
	e.declare("p", `{name: a, forEach: {items: [good]}, `+itemPod+`}, {name: b, template: {apiVersion: v1, kind: Pod, spec: {restartPolicy: Never, containres: []}}}`)
	e.waitProblem("p", "Degraded", `unknown field "spec.containres"`)
}

func TestInvalidTryIsNotSentAgainUntilItIsEdited(t *testing.T) {
	e, b := setUp(t)
	const spec = `{name: a, template: {apiVersion: v1, kind: Pod, spec: {restartPolicy: Never, containers: [{name: %s, image: app}]}}},
{name: clock, ` + configMap + `}`
	// The apply that fails is paced as usual, and shows that time has passed.
	clock := b.Proxy.Fail(proxy.And(proxy.Verb("patch"), proxy.Resource("configmaps")), http.StatusInternalServerError)
	e.declare("p", fmt.Sprintf(spec, "Not_Valid"))
	e.waitProblem("p", "Degraded", "Invalid: spec.containers[0].name")
	e.Until("the ConfigMap has been sent four times", func() bool { return clock.Hits() >= 4 })
	if sent := len(b.Proxy.Requests(podCreates)); sent != 1 {
		t.Errorf("the Pod was sent %d times", sent)
	}
	e.declare("p", fmt.Sprintf(spec, "main"))
	e.podOf("a")
}

func TestRefusedDeleteIsReportedAndSentAgain(t *testing.T) {
	e, b := setUp(t)
	e.declare("p", `{name: old, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: old}}}`)
	e.WaitPhase("p", "Ready")
	refusal := b.Proxy.Fail(proxy.And(proxy.Verb("delete"), proxy.Name("old")), http.StatusUnprocessableEntity)
	e.declare("p", `{name: new, `+configMap+`}`)
	e.waitProblem("p", "Ready", "cannot delete ConfigMap/old")
	e.waitEvents("Invalid", "cannot delete ConfigMap/old")
	refusal.Lift()
	e.WaitGone("configmap/old")
	e.WaitStatus("p", func(s harness.Status) bool { return !strings.Contains(s.Message, "cannot delete") })
}

func TestKindThatIsInstalledLaterIsWaitedFor(t *testing.T) {
	e := newEnv(t)
	kind := e.Kind("Export")
	e.grant("{apiGroups: [%s], resources: [exports], verbs: [create, patch]}", kind.Group)
	e.start("--child-kinds=" + kind.String())
	e.declare("p", fmt.Sprintf(`{name: a, runOnce: true, template: {apiVersion: %s/v1, kind: Export, metadata: {name: it}}}`, kind.Group))
	e.waitProblem("p", "Degraded", "UnknownKind", "Export")
	e.Create(kind.CRD())
	e.WaitFor(kind.Ref("it"), func(o harness.Object) bool { return len(o.GetFinalizers()) == 1 })
	e.PatchStatus(kind.Ref("it"), `status: {conditions: [{type: Ready, status: "True"}]}`)
	e.WaitPhase("p", "Succeeded")
	e.waitReleased(kind.String())
}

func TestFaultOfTheGraphIsReportedBeforeAnythingRuns(t *testing.T) {
	e, b := setUp(t)
	for children, cause := range map[string]string{
		`{name: b, dependsOn: [c], ` + pod + `}, {name: c, dependsOn: [b], ` + pod + `}`: "cycle: b needs c needs b",
		`{name: b, dependsOn: [nobody], ` + pod + `}`:                                    `unknown child or group "nobody"`,
		`{name: b, dependsOn: [a], job: {image: "${= parent. }"}}`:                       "spec.children[b].job.image: 1:8",
		`{name: b, repeat: {every: 999ms}, ` + pod + `}`:                                 "at least 1s",
		`{name: b, template: {apiVersion: v1, kind: Service}}`:                           "Service is not watched",
	} {
		e.declare("p", `{name: a, `+pod+`}, `+children)
		e.waitProblem("p", "Unknown", cause)
	}
	if sent := b.Proxy.Requests(podCreates); len(sent) > 0 {
		t.Errorf("%s was sent", sent[0])
	}
}

func TestWhatTheCRDCanRefuseIsRefusedAtApply(t *testing.T) {
	e := newEnv(t)
	const job = "job: {image: app}"
	entries := func(n int) string {
		var children strings.Builder
		for i := range n {
			fmt.Fprintf(&children, "{name: c%d, %s},", i, job)
		}
		return children.String()
	}
	items := func(n int) string {
		return "{name: a, forEach: {items: [" + strings.Repeat("1,", n) + "]}, " + job + "}"
	}
	for _, c := range []struct{ accepted, refused, cause string }{
		{entries(256), entries(257), "at most 256"},
		{items(2000), items(2001), "at most 2000"},
		{"{name: a, retries: 100, " + job + "}", "{name: a, retries: 101, " + job + "}", "less than or equal to 100"},
		{"{name: a, parallelism: 1, " + job + "}", "{name: a, parallelism: 0, " + job + "}", "greater than or equal to 1"},
		{"{name: a, repeat: {every: 2 Weeks 3 days}, " + job + "}", "{name: a, repeat: {every: 1h30}, " + job + "}", `"1h30" is not a duration`},
		{"{name: a, job: {timeout: '${= 1 }h'}}", "{name: a, job: {timeout: -5m}}", `"-5m" is not a duration`},
		{"{name: a, job: {}}", "{name: a}", "either job or template"},
		{"{name: a, " + pod + "}", "{name: a, " + job + ", " + pod + "}", "either job or template"},
		{"{name: a-1, job: {}}", "{name: A_1, job: {}}", "should match"},
		{entries(1), entries(1) + entries(1), "duplicate"},
		{"{name: a, forEach: {items: []}, job: {}}", "{name: a, forEach: {items: [], expression: x}, job: {}}", "at most 1"},
		{"{name: a, forEach: {items: []}, job: {}}", "{name: a, forEach: {}, job: {}}", "at least 1"},
	} {
		e.declare("p", c.accepted)
		_, err := e.TryApply("{apiVersion: brood.dev/v1alpha1, kind: Parent, metadata: {name: p}, spec: {children: [%s]}}", c.refused)
		if err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%.80s: got %.300v, want %s", c.refused, err, c.cause)
		}
	}
}

func TestCRDTakes256GroupsAndNoMore(t *testing.T) {
	e := newEnv(t)
	apply := func(n int) error {
		var groups strings.Builder
		for i := range n {
			fmt.Fprintf(&groups, "{name: g%d},", i)
		}
		_, err := e.TryApply("{apiVersion: brood.dev/v1alpha1, kind: Parent, metadata: {name: p}, spec: {groups: [%s]}}", groups.String())
		return err
	}
	if err := apply(256); err != nil {
		t.Errorf("just within: %v", err)
	}
	if err := apply(257); err == nil || !strings.Contains(err.Error(), "at most 256") {
		t.Errorf("just past: %.300v", err)
	}
}
