package faults_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

const (
	alertsFile    = "deploy/monitoring/alerts.yaml"
	dashboardFile = "deploy/monitoring/dashboard.json"
	alertCases    = "test/integration/faults/testdata/alerts.yaml"

	// rotation has been due since the second day of 2025.
	rotation = `spec: {children: [{name: backup, repeat: {every: 1d}, seed: {runs: [{lastSuccess: "2025-01-01T00:00:00Z"}]},
  template: {apiVersion: v1, kind: Pod, spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}]}`
)

func TestEachParentHasSeriesForAsLongAsItExists(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	kind := e.InstallKind("Parent")
	parentKind := e.Create(e.ParentKind(kind, "example.com/parent"))
	b := e.StartBrood("--child-kinds=Pod", "--parent-metrics")
	phase := func(group, name, phase string) string {
		return fmt.Sprintf(`brood_parent_phase{group=%q,kind="Parent",name=%q,namespace=%q,phase=%q}`, group, name, e.Namespace, phase)
	}
	expect := func(want ...string) {
		t.Helper()
		slices.Sort(want)
		e.Eventually(func() error {
			var got []string
			for series := range scrape(t, b) {
				if strings.HasPrefix(series, "brood_parent_") {
					got = append(got, series)
				}
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				return fmt.Errorf("series (-want +got):\n%s", cmp.Diff(want, got))
			}
			return nil
		})
	}

	e.Create(harness.Parent("shop"), kind.New("shop"), harness.Pod("a", "shop").After(node.Run))
	expect(phase("brood.dev", "shop", "Running"), phase(kind.Group, "shop", "Pending"))
	e.Delete(parentKind.Ref())
	expect(phase("brood.dev", "shop", "Running"))

	// A status that cannot be written must not keep an alert from firing.
	b.Proxy.Fail(proxy.StatusWrites, http.StatusInternalServerError)
	e.SetPod("a", node.Fail)
	expect(phase("brood.dev", "shop", "Failed"))
	e.Delete("parent/shop")
	expect()
}

func TestTimesOfAParentOutlastARestart(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.StartBrood("--child-kinds=Pod", "--parent-metrics")
	began := time.Now().Unix()
	endRun(e, "backup", node.Succeed)
	e.WaitPhase("backup", "Ready")
	b.Settle()
	read := func() [3]float64 {
		return [3]float64{
			b.Metric("brood_parent_last_run_timestamp_seconds"), b.Metric("brood_parent_last_run_duration_seconds"), b.Metric("brood_parent_due_timestamp_seconds"),
		}
	}
	before := read()
	if end, took, due := int64(before[0]), int64(before[1]), int64(before[2]); end < began || end > time.Now().Unix() || took > end-began+1 || due != end+24*3600 {
		t.Errorf("a run that began after %d ended at %d after %d s, and the next is due at %d", began, end, took, due)
	}
	b.Restart()
	b.Settle()
	if after := read(); after != before {
		t.Errorf("the figures were %v, and have become %v", before, after)
	}
}

func TestEveryAlertFiresWhenItShould(t *testing.T) {
	t.Parallel()
	testRules(t, harness.RepoPath(alertCases))
	for _, match := range regexp.MustCompile(`- alert: (\w+)`).FindAllStringSubmatch(readFile(t, alertsFile), -1) {
		if !strings.Contains(readFile(t, alertCases), "- alertname: "+match[1]+"\n") {
			t.Errorf("no case in %s fires %s", alertCases, match[1])
		}
	}
}

func TestPodMonitorFindsBroodAsTheJobThatTheAlertsName(t *testing.T) {
	t.Parallel()
	var monitor struct {
		Spec struct {
			Selector            struct{ MatchLabels k8slabels.Set }
			JobLabel            string
			PodMetricsEndpoints []struct {
				Port        string
				HonorLabels bool
			}
		}
	}
	var deployment appsv1.Deployment
	first, _, _ := strings.Cut(readFile(t, "deploy/base/controller/deployment.yaml"), "\n---\n")
	if err := errors.Join(yaml.Unmarshal([]byte(readFile(t, "deploy/monitoring/podmonitor.yaml")), &monitor), yaml.Unmarshal([]byte(first), &deployment)); err != nil {
		t.Fatal(err)
	}
	pod, endpoint := deployment.Spec.Template, monitor.Spec.PodMetricsEndpoints[0]
	if !monitor.Spec.Selector.MatchLabels.AsSelector().Matches(k8slabels.Set(pod.Labels)) || pod.Labels[monitor.Spec.JobLabel] != "brood" {
		t.Errorf("%+v does not scrape a Pod with the labels %v as the job brood", monitor.Spec, pod.Labels)
	}
	if port := pod.Spec.Containers[0].Ports[0].Name; endpoint.Port != port || !endpoint.HonorLabels {
		t.Errorf("the endpoint is %+v; want the port %s, with honorLabels", endpoint, port)
	}
}

// A real scrape is given to Prometheus' engine, as if it had stood still for 20 minutes.
func TestAlertsAndDashboardFitTheRealMetrics(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.StartBrood("--child-kinds=Pod", "--parent-metrics")
	e.Create(harness.Parent("shop"), harness.ConfigMap("a", "shop"))
	endRun(e, "backup", node.Fail)
	e.Create(harness.Parent("nightly").With(`spec: {schedule: {cron: "@daily"}, children: [{name: a, dependsOn: [b], job: {image: app}}, {name: b, dependsOn: [a], job: {image: app}}]}`))
	e.WaitPhase("backup", "Degraded")
	e.WaitPhase("nightly", "Unknown")
	b.Settle()

	var inputs []map[string]string
	names := map[string]bool{}
	for series, value := range scrape(t, b) {
		name, labels, _ := strings.Cut(strings.TrimSuffix(series, "}"), "{")
		if names[name] = true; strings.HasSuffix(name, "_timestamp_seconds") {
			value -= float64(time.Now().Unix()) // promtool's clock starts at 0
		}
		inputs = append(inputs, map[string]string{
			"series": fmt.Sprintf(`%s{job="brood",instance="a",%s}`, name, labels), "values": fmt.Sprintf("%f+0x20", value),
		})
	}
	for _, file := range []string{alertsFile, dashboardFile, "docs/operating.md"} {
		for _, name := range regexp.MustCompile(`\b(brood|go|process)_[a-z_]+`).FindAllString(readFile(t, file), -1) {
			if !names[name] && !names[name+"_count"] {
				t.Errorf("%s names the metric %s, which does not exist", file, name)
			}
		}
	}

	var checks []map[string]any
	for _, query := range append(dashboardQueries(t),
		`count(ALERTS{alertstate="firing"}) == 3`,
		`ALERTS{alertstate="firing", alertname="BroodParentIsBroken", name="nightly"}`,
		`ALERTS{alertstate="firing", alertname="BroodParentIsBroken", name="backup"}`,
		`ALERTS{alertstate="firing", alertname="BroodParentIsOverdue", name="backup"}`,
	) {
		checks = append(checks, map[string]any{
			"expr": "count(" + query + ") > bool 0", "eval_time": "20m", "exp_samples": []map[string]any{{"labels": "{}", "value": 1}},
		})
	}
	cases, err := json.Marshal(map[string]any{
		"rule_files": []string{harness.RepoPath(alertsFile)}, "tests": []map[string]any{{"interval": "1m", "input_series": inputs, "promql_expr_test": checks}},
	})
	e.Must(err)
	testRules(t, e.WriteFile("cases.yaml", string(cases)))
}

// dashboardQueries returns queries that must each give some series: those of the
// panels, and one for each label that a legend or a variable takes from a query.
func dashboardQueries(t *testing.T) (queries []string) {
	t.Helper()
	var dashboard struct {
		Panels []struct {
			Targets []struct{ Expr, LegendFormat string }
		}
		Templating struct{ List []struct{ Query string } }
	}
	if err := json.Unmarshal([]byte(readFile(t, dashboardFile)), &dashboard); err != nil || len(dashboard.Panels) == 0 {
		t.Fatalf("%s has no panels (%v)", dashboardFile, err)
	}
	expand := strings.NewReplacer("$job", "brood", "$namespace", ".*", "$__rate_interval", "5m").Replace
	withLabel := func(query, label string) string {
		return fmt.Sprintf("(%s) unless on (%s) vector(1)", expand(query), label)
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, expand(target.Expr))
			for _, match := range regexp.MustCompile(`{{(\w+)}}`).FindAllStringSubmatch(target.LegendFormat, -1) {
				queries = append(queries, withLabel(target.Expr, match[1]))
			}
		}
	}
	for _, variable := range dashboard.Templating.List {
		if match := regexp.MustCompile(`^label_values\((.*), (\w+)\)$`).FindStringSubmatch(variable.Query); match != nil {
			queries = append(queries, withLabel(match[1], match[2]))
		}
	}
	return queries
}

// endRun creates a rotation, and ends its first run.
func endRun(e *harness.Env, parent string, action node.Action) {
	e.Create(harness.Parent(parent).With(rotation))
	var pods []harness.Object
	e.Until("the run has a Pod", func() bool {
		pods = e.List("pods", "brood.dev/child=backup")
		return len(pods) > 0
	})
	e.SetPod(pods[0].GetName(), action)
	e.Until("the run has ended", func() bool {
		histories := e.List("runhistories", "")
		return len(histories) == 1 && strings.Contains(histories[0].Field("runs"), "lastDuration")
	})
}

// scrape returns the value of each series, by its name and labels.
func scrape(t *testing.T, b *harness.Brood) map[string]float64 {
	t.Helper()
	values := map[string]float64{}
	for _, match := range regexp.MustCompile(`(?m)^([^#\n].*) (\S+)$`).FindAllStringSubmatch(fetch(t, b.MetricsURL+"/metrics"), -1) {
		value, err := strconv.ParseFloat(match[2], 64)
		if err != nil {
			t.Fatal(err)
		}
		values[match[1]] = value
	}
	return values
}

func testRules(t *testing.T, cases string) {
	t.Helper()
	promtool, err := controlplane.FindPromtool(t.Context(), os.Stderr)
	if err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), promtool, "test", "rules", cases).CombinedOutput(); err != nil {
		t.Errorf("promtool: %v\n%s", err, out)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(harness.RepoPath(path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
