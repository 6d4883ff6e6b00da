package health

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

const deleted = `deletionTimestamp: "2026-01-01T00:10:00Z"`

// object decodes the inside of a YAML flow mapping as the dynamic client would.
func object(t *testing.T, body string) *unstructured.Unstructured {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte("{" + body + "}"))
	if err != nil {
		t.Fatal(err)
	}
	obj := &unstructured.Unstructured{}
	if err := json.Unmarshal(data, &obj.Object); err != nil {
		t.Fatal(err)
	}
	return obj
}

func judge(t *testing.T, kind, body string) Verdict {
	t.Helper()
	return Judge{Kind: schema.ParseGroupKind(kind), HasStatus: true}.Verdict(object(t, body))
}

// example is an object, and its verdict as "State Reason" or "State Reason: message".
type example struct{ name, body, want string }

func check(t *testing.T, kind string, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(kind+" "+e.name, func(t *testing.T) {
			v := judge(t, kind, e.body)
			got := string(v.State) + " " + v.Reason
			if strings.Contains(e.want, ":") {
				got += ": " + v.Message
			}
			if got != e.want {
				t.Errorf("got %q (%s), want %q", got, v.Message, e.want)
			}
		})
	}
}

func checkText(t *testing.T, text string) {
	t.Helper()
	if len(text) > maxMessage || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		t.Errorf("%q is not one short, valid line", text)
	}
}

func TestClipMakesOneShortLine(t *testing.T) {
	for in, want := range map[string]string{
		"":                       "",
		"  two\r\n\tlines \n":    "two lines",
		"a\x1b[2Jb\u009bc\u202e": "a [2Jb c",
		"caf\xe9 é":              "caf\ufffd é",
		strings.Repeat("x", 256): strings.Repeat("x", 256),
		strings.Repeat("x", 257): strings.Repeat("x", 253) + "…",
		strings.Repeat("é", 200): strings.Repeat("é", 126) + "…",
	} {
		if got := Clip(in); got != want {
			t.Errorf("Clip(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestClipDoesNotKeepAHugeMessageAlive(t *testing.T) {
	huge := strings.Repeat("x", 1<<20)
	if unsafe.StringData(Clip(huge)) == unsafe.StringData(huge) {
		t.Error("the cut shares the message's memory")
	}
}

func FuzzClip(f *testing.F) {
	f.Add(strings.Repeat("a \xff𝄞\n", 60))
	f.Fuzz(func(t *testing.T, message string) {
		got := Clip(message)
		checkText(t, got)
		if again := Clip(got); again != got {
			t.Errorf("a second cut changes %q to %q", got, again)
		}
	})
}

func TestInjectedRule(t *testing.T) {
	gives := func(state State) Rule {
		return func(*unstructured.Unstructured) (Verdict, bool) {
			return Verdict{State: state, Reason: "Mine", Message: "a\nb", Nature: RunOnce, Replaced: true, Ended: 7}, true
		}
	}
	for _, c := range []struct {
		name, kind, body string
		rule             Rule
		want             Verdict
	}{
		{"keeps nature and times", "Job.batch", `status: {startTime: "1970-01-01T00:01:00Z"}`, gives(Degraded),
			Verdict{State: Degraded, Reason: "Mine", Message: "a b", Nature: RunOnce, Started: 60}},
		{"makes a passive custom resource long-lived", widget, ``, gives(Ready),
			Verdict{State: Ready, Reason: "Mine", Message: "a b", Nature: LongLived}},
		{"leaves a Service passive", "Service", ``, gives(Ready), Verdict{State: Ready, Reason: "Mine", Message: "a b"}},
		{"with no match changes nothing", widget, ``, func(*unstructured.Unstructured) (Verdict, bool) { return Verdict{State: Failed}, false },
			Verdict{State: Ready, Reason: "Exists", Guessed: true}},
		{"can say that a custom resource is passive", widget, `status: {}`, func(*unstructured.Unstructured) (Verdict, bool) {
			return Verdict{State: Ready, Reason: "NoStatusExpected"}, true
		}, Verdict{State: Ready, Reason: "NoStatusExpected"}},
		{"cannot make what is being deleted Ready", "Service", `metadata: {` + deleted + `}`, gives(Ready), terminating.since(metav1.Date(2026, 1, 1, 0, 10, 0, 0, time.UTC))},
		{"can report a stuck deletion", "Service", `metadata: {` + deleted + `}`, gives(Degraded), Verdict{State: Degraded, Reason: "Mine", Message: "a b"}},
		{"that invents a state is Unknown", "Service", ``, gives("Fine"),
			Verdict{State: Unknown, Reason: "InvalidState", Message: `a rule gave "Fine", which is not a state`}},
		{"that gives no reason gets one", "Service", ``, func(*unstructured.Unstructured) (Verdict, bool) { return Verdict{State: Failed}, true },
			Verdict{State: Failed, Reason: "Failed"}},
		{"that panics is Unknown", "Job.batch", ``, func(*unstructured.Unstructured) (Verdict, bool) { panic("oops") },
			Verdict{State: Unknown, Reason: "Panicked", Message: "oops", Nature: RunOnce}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := Judge{Kind: schema.ParseGroupKind(c.kind), Rule: c.rule}.Verdict(object(t, c.body))
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestMetadataOnlyObjects(t *testing.T) {
	secret := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"state": "Degraded"}}}
	j := Judge{Kind: schema.GroupKind{Kind: "Secret"}}
	if got := j.Verdict(secret); got != exists {
		t.Errorf("with no rule: %+v", got)
	}
	j.Rule = func(u *unstructured.Unstructured) (Verdict, bool) {
		return Verdict{State: State(u.GetLabels()["state"]), Reason: u.GetKind()}, true
	}
	if got := j.Verdict(secret); got != verdict(Degraded, "Secret", "") {
		t.Errorf("with a rule on a label: %+v", got)
	}
}

func TestTheWrongObjectIsUnknown(t *testing.T) {
	for _, kind := range []string{"Pod", "Parent.brood.dev"} {
		for _, obj := range []runtime.Object{nil, (*unstructured.Unstructured)(nil), &metav1.PartialObjectMetadata{}} {
			if got := (Judge{Kind: schema.ParseGroupKind(kind)}).Verdict(obj); got.State != Unknown {
				t.Errorf("%T as a %s: %+v", obj, kind, got)
			}
		}
	}
}

func TestNatureTimesAndLeftovers(t *testing.T) {
	owned := func(apiVersion, kind string) string {
		return `metadata: {ownerReferences: [{apiVersion: ` + apiVersion + `, kind: ` + kind + `, controller: true}]}, `
	}
	const start, end = `"1970-01-01T00:01:00Z"`, `"1970-01-01T00:02:00Z"`
	for _, c := range []struct {
		kind, body string
		want       Verdict
	}{
		{"ConfigMap", ``, Verdict{}},
		{"Service", `spec: {type: LoadBalancer}`, Verdict{}},
		{"Ingress.networking.k8s.io", ``, Verdict{}},
		{"PersistentVolumeClaim", ``, Verdict{}},
		{"Widget.example.io", ``, Verdict{Nature: LongLived}},
		{"Parent.brood.dev", `status: {phase: Succeeded}`, Verdict{Nature: LongLived}},
		{"CronJob.batch", ``, Verdict{Nature: LongLived}},
		{"Pod", `status: {startTime: ` + start + `}`, Verdict{Nature: LongLived}},
		{"Pod", `spec: {restartPolicy: Never}, status: {phase: Succeeded, startTime: ` + start + `, containerStatuses: [{state: {terminated: {finishedAt: ` + end + `}}}]}`,
			Verdict{Nature: RunOnce, Since: 120, Started: 60, Ended: 120}},
		{"Job.batch", `status: {startTime: ` + start + `, conditions: [{type: Failed, status: "True", lastTransitionTime: ` + end + `}]}`,
			Verdict{Nature: RunOnce, Since: 120, Started: 60, Ended: 120}},
		{"Pod", owned("apps/v1", "StatefulSet") + `status: {phase: Failed}`, Verdict{Nature: LongLived, Replaced: true}},
		{"Pod", owned("apps/v1", "StatefulSet") + `status: {phase: Running}`, Verdict{Nature: LongLived}},
		{"Pod", owned("example.io/v1", "StatefulSet") + `status: {phase: Failed}`, Verdict{Nature: LongLived}},
		{"Pod", owned("batch/v1", "Job") + `spec: {restartPolicy: Never}, status: {phase: Failed}`, Verdict{Nature: RunOnce}},
		{"ReplicaSet.apps", owned("apps/v1", "Deployment") + `spec: {replicas: 0}`, Verdict{Nature: LongLived, Replaced: true}},
		{"ReplicaSet.apps", owned("apps/v1", "Deployment") + `spec: {}`, Verdict{Nature: LongLived}},
		{"ReplicaSet.apps", `spec: {replicas: 0}`, Verdict{Nature: LongLived}},
	} {
		got := judge(t, c.kind, c.body)
		got.State, got.Reason, got.Message = "", "", ""
		if got != c.want {
			t.Errorf("%s {%s}: got %+v, want %+v", c.kind, c.body, got, c.want)
		}
	}
}
