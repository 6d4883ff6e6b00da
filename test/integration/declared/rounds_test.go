package declared

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

const roundLabel = "brood.dev/round"

// restrict has the namespace refuse every Pod that the restricted profile does.
func (e env) restrict() {
	e.t.Helper()
	e.Kubectl("label", "namespace", e.Namespace, "pod-security.kubernetes.io/enforce=restricted")
}

// history is a RunHistory, as users read it.
type history struct {
	FormatVersion int
	Runs          []struct {
		Child                 string
		Round, FailuresInARow int
	}
	Approved []string
	Rounds   []struct {
		Number                      int
		ScheduledAt, Result, Reason string
	}
}

func (e env) historyOf(parent string) (found harness.Object, h history) {
	e.t.Helper()
	selector := "brood.dev/history-of=" + string(e.Get("parent/"+parent).GetUID())
	e.Until(parent+" has a history", func() bool { return len(e.List("runhistories", selector)) == 1 })
	found = e.List("runhistories", selector)[0]
	found.Into(&h)
	return found, h
}

// request writes to a parent's history as the plugin does.
func (e env) request(parent, patch string) {
	e.t.Helper()
	found, _ := e.historyOf(parent)
	e.Patch(found.Ref(), "{formatVersion: 2, %s}", patch)
}

func (e env) rerun(parent string) {
	e.t.Helper()
	e.request(parent, fmt.Sprintf("requests: {start: %q}", time.Now().UTC().Format(time.RFC3339)))
}

func containerOf(job harness.Object) corev1.Container {
	var j batchv1.Job
	job.Into(&j)
	return j.Spec.Template.Spec.Containers[0]
}

func TestNightlyETLExample(t *testing.T) {
	e, b := setUp(t)
	e.restrict()
	var broken atomic.Bool
	e.StartNode(func(p *corev1.Pod) node.Behaviour {
		if broken.Load() && p.Labels[childLabel] == "plan" {
			return node.Behaviour{Action: node.Fail}
		}
		return node.Behaviour{Output: map[string]string{"plan": `["eu", "us", "ap"]` + "\n", "load": "42 rows\n"}[p.Labels[childLabel]]}
	})
	e.ApplyFile("deploy/examples/workflow-nightly-etl.yaml")
	e.waitProblem("etl", "Ready", "no round yet; next round at ")
	berlin, err := time.LoadLocation("Europe/Berlin")
	e.Must(err)
	_, due, _ := strings.Cut(e.Status("etl").Message, " at ")
	// On one night of the year 02:00 is left out, and the round starts at 03:00.
	if next, err := time.Parse(time.RFC3339, due); err != nil || next.In(berlin).Add(-time.Second).Format("15:04") != "01:59" {
		t.Errorf("the first round is due at %s", due)
	}

	for round, want := range []string{"round 1: Succeeded eu: 42 rows, us: 42 rows, ap: 42 rows", "round 2: Aborted "} {
		e.rerun("etl")
		e.waitProblem("etl", []string{"Ready", "Degraded"}[round], fmt.Sprint("round ", round+1), "next round at ")
		reports := e.List("jobs", fmt.Sprintf("%s=report,%s=%d", childLabel, roundLabel, round+1))
		if len(reports) != 1 || strings.Join(containerOf(reports[0]).Args, " ") != want {
			t.Fatalf("the reports are %v, want %q", reports, want)
		}
		broken.Store(true)
	}
	e.waitReleased("jobs")
	e.Until("only the Jobs of round 2 are left", func() bool { return len(e.List("jobs", "")) == 2 })
	if _, h := e.historyOf("etl"); h.FormatVersion != 2 || len(h.Rounds) != 2 || h.Rounds[0].Result != "Succeeded" || h.Rounds[1].Result != "Failed" {
		t.Errorf("the history is %+v", h)
	}
	b.ExpectNoWrites(b.Restart)
}

func TestReleaseExample(t *testing.T) {
	e := newEnv(t)
	e.start(fewKinds + ",Deployment.apps,ReplicaSet.apps")
	e.restrict()
	e.StartNode(nil)
	jobs := e.Record("jobs")
	e.ApplyFile("deploy/examples/workflow-release.yaml")
	var shipped []string
	for _, version := range []string{"v1", "v2"} {
		e.Kubectl("annotate", "parent", "release", "version="+version, "--overwrite")
		e.waitProblem("release", "Suspended", "web is waiting for approval")
		if !slices.ContainsFunc(e.List("jobs", ""), func(job harness.Object) bool {
			return finished(job) && containerOf(job).Command[1] == "migrating to "+version
		}) {
			t.Fatalf("%s awaits its approval before its migration", version)
		}
		if web := e.List("deployments", ""); len(web) != len(shipped) || len(web) > 0 && !strings.Contains(web[0].Field("spec"), `"value":"v1"`) {
			t.Fatalf("before the approval of %s, the Deployments are %v", version, web)
		}
		e.KubectlBrood("approve", "release", "web")
		e.WaitFor("deployment/release", func(o harness.Object) bool { return strings.Contains(o.Field("spec"), `"value":"`+version+`"`) })
		e.WaitProgress("release", "Ready", "2/2")
		shipped = []string{version}
	}
	e.expectCreated(jobs, "jobs", "brood.dev/try", "1", "2")
}

func TestOutputOutlivesATTLOfZeroAndDowntime(t *testing.T) {
	e, b := setUp(t)
	e.StartNode(func(*corev1.Pod) node.Behaviour { return node.Behaviour{Action: node.Run, Output: "value"} })
	e.declare("p", `{name: a, job: {image: app, ttlSecondsAfterFinished: 0}}, {name: b, job: {image: app, args: ["${= steps.a.output }"]}}`)
	producer, pod := e.await("jobs", childLabel+"=a"), e.podOf("a")
	b.Kill()
	e.Patch("pod/"+pod, "metadata: {annotations: {%s: succeed, %s: value}}", node.Annotation, node.OutputAnnotation)
	if ended := e.WaitFor(producer.Ref(), finished); ended.Field("spec.ttlSecondsAfterFinished") != "" {
		t.Fatal("the TTL is not withheld")
	}
	b.Start()
	if args := containerOf(e.await("jobs", childLabel+"=b")).Args; !slices.Equal(args, []string{"value"}) {
		t.Errorf("the reader got %q", args)
	}
	e.WaitGone(producer.Ref())
}

func TestUnusableOutputFailsItsReaderAndRepeatsNothing(t *testing.T) {
	e, _ := setUp(t)
	outputs := map[string]string{"empty": "", "cut": strings.Repeat("x", 4096), "garbled": "{"}
	e.StartNode(func(p *corev1.Pod) node.Behaviour {
		return node.Behaviour{Output: outputs[p.Labels[harness.ParentLabel]]}
	})
	jobs := e.Record("jobs")
	for parent, want := range map[string]string{"empty": "an empty output", "cut": "may have cut", "garbled": "is not JSON"} {
		e.declare(parent, `{name: a, job: {image: app}}, {name: b, forEach: {expression: fromJSON(steps.a.output)}, job: {image: app}}`)
		e.waitProblem(parent, "Failed", "OutputUnavailable", want)
	}
	e.expectCreated(jobs, "jobs", childLabel, "a", "a", "a")
}

func TestCancelAndTimeoutStopTheRoundAndThenCleanUp(t *testing.T) {
	for _, reason := range []string{"Cancelled", "TimedOut"} {
		t.Run(reason, func(t *testing.T) {
			e, _ := setUp(t)
			e.StartNode(func(p *corev1.Pod) node.Behaviour {
				if p.Labels[childLabel] == "work" {
					return node.Behaviour{Action: node.Run, Graceful: true}
				}
				return node.Behaviour{}
			})
			pods := e.Record("pods")
			e.Create(harness.Parent("p").With(`spec: {roundTimeout: 1h, defaults: {image: app}, children: [{name: work, retries: 3, job: {}},
  {name: next, dependsOn: [work], job: {}}, {name: tidy, dependsOn: [next], runOn: Failure, job: {}}]}`))
			if e.podOf("work"); reason == "Cancelled" {
				e.request("p", "requests: {cancel: 1}")
			} else {
				e.Patch("parent/p", "spec: {roundTimeout: 1s}")
			}
			e.waitProblem("p", "Failed", "round 1", reason)
			e.waitReleased("jobs")
			e.expectCreated(pods, "pods", childLabel, "work", "tidy")
			if _, h := e.historyOf("p"); h.Rounds[0].Reason != reason || mostAtOnce(e.changes(pods, "pods")) != 1 {
				t.Errorf("the clean-up did not wait for the stopped Pod, or the history is wrong: %+v", h)
			}
		})
	}
}

func TestParentKindTakesTheScheduleFromEachParent(t *testing.T) {
	e, _ := setUp(t)
	e.StartNode(nil)
	kind := e.InstallKind("Batch")
	e.grant("{apiGroups: [%s], resources: [batchs/status, batchs/finalizers], verbs: [patch, update]}", kind.Group)
	e.Create(e.ParentKind(kind, "example.com/batch").With(`
spec:
  childKinds: [Job.batch, Pod]
  schedule: {cron: "${= parent.spec.?cron }"}
  children: [{name: a, job: {image: app, labels: {of: "${= parent.metadata.name }"}}}]`))
	e.Create(kind.New("often").With(`spec: {cron: "@every 2s"}`), kind.New("yearly").With(`spec: {cron: "@yearly"}`), kind.New("once").With("spec: {}"))
	e.WaitField(kind.Ref("once"), "status.brood.phase", "Succeeded")
	e.WaitField(kind.Ref("yearly"), "status.brood.phase", "Ready")
	e.Until("only the Job of a third or later round is left", func() bool {
		return len(e.List("jobs", "of=often")) == 1 && len(e.List("jobs", "of=often,"+roundLabel+">2")) == 1
	})
	if jobs := e.List("jobs", "of=yearly"); len(jobs) > 0 {
		t.Errorf("%s started before its firing", jobs[0].GetName())
	}
}

func TestBadScheduleIsRefusedAtApply(t *testing.T) {
	e := newEnv(t)
	for spec, want := range map[string]string{
		`schedule: {cron: "*/5 0-23/2 1,15 JAN-jun mon-5", timeZone: America/Argentina/Ushuaia}`: "",
		`schedule: {cron: "@every 1h30m", timeZone: "${= parent.metadata.name }"}`:               "",
		`schedule: {cron: "0 2 * *"}`:                                          "give five fields",
		`schedule: {cron: "TZ=UTC 0 2 * * *"}`:                                 "a zone goes in timeZone",
		`schedule: {cron: "0 2,24 * * *"}`:                                     "the hour field takes 0 to 23",
		`schedule: {cron: "61 2 * * *"}`:                                       "the minute field",
		`schedule: {cron: "@daily", timeZone: Mars/Olympus}`:                   "time zone",
		`schedule: {cron: "@daily", overlap: Allow}`:                           "Replace",
		`roundTimeout: "7"`:                                                    "is not a duration",
		`children: [{name: a, job: {}, repeat: {every: 1h}, rerun: OnChange}]`: "remove rerun",
		`children: [{name: a, job: {}, repeat: {every: 1h}, runOn: Always}]`:   "remove runOn or repeat",
		`children: [{name: a, job: {ttlSecondsAfterFinished: "1h"}}]`:          "ttlSecondsAfterFinished",
	} {
		_, err := e.TryCreate(harness.Parent("").With("{metadata: {generateName: p-}, spec: {%s}}", spec))
		if want == "" && err != nil || want != "" && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}

func added(changes []harness.Change) []harness.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c harness.Change) bool { return c.Type != watch.Added })
}

func TestServiceAddressExample(t *testing.T) {
	e := newEnv(t)
	b := e.start(fewKinds + ",Service")
	e.restrict()
	e.StartNode(nil)
	e.ApplyFile("deploy/examples/workflow-service-address.yaml")
	e.WaitProgress("address", "Succeeded", "3/3")
	db := e.List("services", childLabel+"=db")[0]
	e.WaitField("configmap/address", "data.url", "postgres://"+db.Field("spec.clusterIP")+":5432")
	if got, want := containerOf(e.List("jobs", "")[0]).Command[1], db.GetName()+" is at "+db.Field("spec.clusterIP"); got != want {
		t.Errorf("the Job says %q, want %q", got, want)
	}
	b.ExpectNoWrites(b.Restart)

	e.Delete(db.Ref())
	again := e.WaitFor(db.Ref(), func(o harness.Object) bool { return o.GetUID() != db.GetUID() })
	e.WaitField("configmap/address", "data.url", "postgres://"+again.Field("spec.clusterIP")+":5432")
	if b.Settle(); len(e.List("jobs", "")) != 1 {
		t.Error("the Job ran again")
	}
}
