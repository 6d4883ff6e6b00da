package health

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

const widget = "Widget.example.io"

var isReady = is("Ready", "True", "")

func TestToneOfPhrases(t *testing.T) {
	for want, phrases := range map[tone][]string{
		neutral: {"", "Purple", "Terror", "Already"},
		good:    {"Ready", "HEALTH_OK", "UpToDate", "up-to-date", "NoErrors", "ProvisioningSucceeded", "All is in sync", "AdviceProvided", "RingFormed"},
		done:    {"Succeeded", "COMPLETED"},
		unmet:   {"NotReady", "DEPLOYED_NOT_READY", "OutOfSync", "NotPurple"},
		busy:    {"InProgress", "WaitingForReady", "BackupRunning", "ScaleDown", "Failing over", "NotReadyInProgress", "RollingRestart"},
		missing: {"SecretNotFound", "Doesn't exist", "NoSuchBucket"},
		paused:  {"ReconciliationPaused", "ScaledDown"},
		broken:  {"TLSError", "ErrLogin", "update_failed", "CompletedWithErrors", "NotValid", "TimedOut", "CrashLoopBackOff", "BadGateway"},
	} {
		for _, phrase := range phrases {
			if got := toneOf(words(phrase)); got != want {
				t.Errorf("%q, read as %q, has tone %d, want %d", phrase, words(phrase), got, want)
			}
		}
	}
}

func TestCustomConditions(t *testing.T) {
	since := func(kind string, day int) string {
		return is(kind, "True", "") + fmt.Sprintf(`, lastTransitionTime: "2030-01-%02dT00:00:00Z"`, day)
	}
	check(t, widget, []example{
		{"ready", with(isReady + `, message: checked at noon`), "Ready Ready: condition Ready is True"},
		{"not ready", with(is("Ready", "False", "")), "Pending NotReady: condition Ready is False"},
		{"not ready for a strange reason", with(is("Ready", "False", "Purple")), "Pending Purple"},
		{"waiting on a dependency", with(is("Ready", "False", "DependencyNotReady")), "Pending DependencyNotReady"},
		{"not ready for an error", with(is("Ready", "False", "LoginFailed") + `, message: bad token`), "Degraded LoginFailed: bad token"},
		{"with the error in its message", with(is("Ready", "False", "") + `, message: unable to log in`), "Degraded NotReady"},
		{"with the error in its severity", with(is("Ready", "False", "Purple") + `, severity: Error`), "Degraded Purple"},
		{"with the error in its status", with(is("Available", "Degraded", "Purple")), "Degraded Purple"},
		{"stalled", with(isReady, is("Stalled", "True", "Purple")), "Degraded Purple"},
		{"failed, which may recover", with(is("Failed", "True", "")), "Degraded Failed"},
		{"with a fault that has no status", with(`type: RenderError`), "Degraded RenderError"},
		{"ready but not synced", with(isReady, is("Synced", "False", "ApplyError")), "Degraded ApplyError"},
		{"refused", with(is("Accepted", "False", "Purple")), "Degraded Purple"},
		{"not yet accepted", with(is("Accepted", "False", "Pending")), "Pending Pending"},
		{"missing something", with(is("Ready", "False", "KeyNotFound")), "Degraded KeyNotFound"},
		{"making what is missing", with(is("Ready", "False", "KeyNotFound"), is("Generating", "True", "")), "Pending Generating"},
		{"reconciling", with(isReady, is("Reconciling", "True", "")), "Pending Reconciling"},
		{"rolled out", with(is("Available", "True", ""), is("Progressing", "True", "NewSetAvailable")), "Ready Available"},
		{"rolling out", with(is("Available", "True", ""), is("Progressing", "True", "SetUpdated")), "Pending SetUpdated"},
		{"stuck", with(is("Available", "True", ""), is("Progressing", "False", "DeadlineExceeded")), "Degraded DeadlineExceeded"},
		{"ready and idle", with(is("Active", "False", "NotActive"), isReady), "Ready Ready"},
		{"ready with a warning", with(is("Warning", "True", "OldField"), isReady), "Ready Ready"},
		{"ready with a feature off", with(is("MetricsDisabled", "True", ""), isReady), "Ready Ready"},
		{"ready with a word of trouble in a type", with(isReady, is("FailureDomainsReady", "True", ""), is("ScalingLimited", "True", ""), is("BindingCreated", "True", "")), "Ready Ready"},
		{"with every step met", with(is("Configured", "True", ""), is("Deployed", "True", "")), "Ready Configured"},
		{"with a step to go", with(is("Configured", "True", ""), is("Deployed", "False", "")), "Pending NotDeployed"},
		{"only initialized", with(is("Initialized", "True", "")), "Pending StatusNotRecognized"},
		{"with no fault", with(is("Degraded", "False", "")), "Ready NoFaultReported"},
		{"that says NotReady", with(is("NotReady", "True", "TimeoutException")), "Degraded TimeoutException"},
		{"paused", with(isReady, is("Paused", "True", "")), "Suspended Paused"},
		{"complete", with(isReady, is("Complete", "True", "")), "Succeeded Complete"},
		{"restarting by turns", with(isReady, is("RollingRestart", "True", "")), "Pending RollingRestart"},
		{"inactive on purpose", with(is("Active", "False", "Stopped")), "Suspended Stopped"},
		{"available and inactive", with(is("Active", "False", "Disabled"), is("Available", "True", "")), "Ready Available"},
		{"stopped by a fault", with(is("Running", "False", "Stopped"), is("Failed", "True", "")), "Degraded Failed"},
		{"ready and scaled down", with(is("Active", "False", "ScaledDown"), isReady), "Ready Ready"},
		{"with a part switched off", with(is("Configured", "True", ""), is("CacheReady", "False", "Disabled")), "Ready Configured"},
		{"with a part gone silent", with(is("Configured", "True", ""), is("AgentAvailable", "Unknown", "HeartbeatStopped")), "Pending HeartbeatStopped"},
		{"with a fault that a success answered", with(since("SyncError", 1), since("SyncSuccess", 2)), "Ready SyncSuccess"},
		{"with a fault after a success", with(since("SyncError", 2), since("SyncSuccess", 1)), "Degraded SyncError"},
		{"with a fault of unknown age", with(is("SyncError", "True", ""), since("SyncSuccess", 2)), "Degraded SyncError"},
		{"with a fault and a success at something else", with(since("SyncError", 1), since("LoginSuccess", 2)), "Degraded SyncError"},
		{"past its first steps", with(is("Launched", "True", "Success"), is("Registered", "True", ""), is("InitCompleted", "True", "")), "Pending StatusNotRecognized"},
		{"ready with a side matter failing", with(isReady, is("Shipping", "False", "ShippingFailing")), "Degraded ShippingFailing"},
		{"ready with a peer out of reach", with(isReady, is("Mirror", "False", "PeerUnreachable")), "Degraded PeerUnreachable"},
		{"that says it makes what is missing", with(is("Ready", "False", "KeyNotFound") + `, message: Generating a key`), "Pending KeyNotFound"},
		{"that fails to make what is missing", with(is("Ready", "False", "KeyNotFound") + `, message: Generating a key failed`), "Degraded KeyNotFound"},
		{"degraded only by being new", with(is("Degraded", "True", "Provisioning")), "Pending Provisioning"},
		{"degraded while it recovers", with(is("Degraded", "True", "Rebuilding")), "Degraded Rebuilding"},
		{"that keeps a log", with(is("ready", "True", ""), is("error", "True", ""), is("ready", "True", "")), "Ready ready"},
	})
}

func TestCustomFields(t *testing.T) {
	check(t, widget, []example{
		{"running", `status: {phase: Running}`, "Ready Running: status.phase is Running"},
		{"in a state of several words", `status: {state: creating a replica}`, "Pending CreatingAReplica"},
		{"in a strange state", `status: {state: Purple}`, "Pending Purple"},
		{"in a strange state, and ready", `status: {state: Purple, ` + list(isReady) + `}`, "Ready Ready"},
		{"failed, which may recover", `status: {phase: Failed, message: disk full}`, "Degraded Failed: disk full"},
		{"succeeded", `status: {phase: Succeeded}`, "Succeeded Succeeded"},
		{"ready after a success", `status: {phase: Succeeded, ` + list(isReady) + `}`, "Ready Ready"},
		{"hibernated", `status: {widgetStatus: hibernated}`, "Suspended Hibernated"},
		{"ready but red", `status: {phase: Ready, health: red}`, "Degraded Red"},
		{"that only wishes to run", `status: {desiredState: Running}`, "Pending StatusNotRecognized"},
		{"that failed once", `status: {phase: Ready, lastState: Failed, history: [{phase: Failed}]}`, "Ready Ready"},
		{"as last observed", `status: {link: {lastObservedState: READY}}`, "Ready READY"},
		{"at a bad stage", `status: {stage: error}`, "Degraded Error"},
		{"past its last stage", `status: {stage: complete}`, "Ready Complete"},
		{"with only a feature enabled", `status: {cacheStatus: Enabled}`, "Pending StatusNotRecognized"},
		{"enabled", `status: {phase: Enabled}`, "Ready Enabled"},
		{"with problems", `status: {problems: [no such output]}`, "Degraded ErrorReported: no such output"},
		{"with a list of errors", `status: {errors: [{code: 7, errorMessage: no route}]}`, "Degraded ErrorReported: no route"},
		{"with only a word", `status: {message: Healthy}`, "Ready Healthy: status.message is Healthy"},
		{"with only a complaint", `status: {message: unable to read the key}`, "Degraded ErrorReported: unable to read the key"},
		{"with only prose", `status: {message: the key is valid}`, "Pending StatusNotRecognized"},
		{"never scheduled", `status: {lastScheduleTime: null}`, "Pending StatusNotRecognized"},
		{"with an end still to come", `status: {phase: Running, finishedAt: null}`, "Running Running"},
		{"with a ready flag", `status: {ready: true, error: old news}`, "Ready Ready: status.ready is true"},
		{"with an error", `status: {readyToUse: false, error: {message: no space}}`, "Degraded ErrorReported: no space"},
		{"short of replicas", `spec: {replicas: 3}, status: {phase: Running, readyReplicas: 2}`, "Pending ReplicasUnavailable: 2 of 3 replicas are ready"},
		{"with old replicas", `status: {replicas: 3, readyReplicas: 3, updatedReplicas: 1}`, "Pending RollingOut"},
		{"with all replicas", `status: {ready: 2/2}`, "Ready ReplicasAvailable"},
		{"with no ready count", `spec: {replicas: 3}, status: {replicas: 3}`, "Pending StatusNotRecognized"},
		{"with only unavailable ones counted", `status: {phase: Running, unavailableReplicas: 1}`, "Pending ReplicasUnavailable"},
		{"short of other things", `status: {phase: Running, readyShards: 1, totalShards: 4}`, "Pending ReplicasUnavailable: 1 of 4 replicas are ready"},
		{"held by a partition", `spec: {replicas: 3, updateStrategy: {partition: 2}}, status: {readyReplicas: 3, updatedReplicas: 1}`, "Suspended Partitioned"},
		{"short of its partition", `spec: {replicas: 3, updateStrategy: {partition: 1}}, status: {readyReplicas: 3, updatedReplicas: 1}`, "Pending RollingOut"},
		{"up", `status: {phase: Up}`, "Ready Up"},
		{"setting up", `status: {phase: SettingUp}`, "Pending SettingUp"},
		{"rolled back", `status: {state: ROLLBACK_COMPLETE}`, "Degraded ROLLBACK_COMPLETE"},
		{"with a longer ready flag", `status: {isReady: true}`, "Ready Ready"},
		{"not ready for a reason", `status: {ready: false, reason: InvalidSpec}`, "Degraded InvalidSpec"},
		{"not ready after an error", `status: {ready: false, lastError: no route}`, "Degraded ErrorReported: no route"},
		{"running after an error", `status: {phase: Running, lastError: no route}`, "Ready Running"},
		{"whose last operation failed", `status: {lastOperation: {state: Failed}}`, "Degraded Failed"},
		{"with an address", `status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}`, "Ready AddressAssigned"},
		{"at zero", `spec: {replicas: 0}, status: {replicas: 0}`, "Ready ReplicasAvailable"},
		{"on a schedule", `status: {lastScheduleTime: noon}`, "Ready Scheduled"},
		{"suspended", `spec: {suspend: true}`, "Suspended PausedBySpec: spec.suspend is true"},
		{"halted", `spec: {halted: true}`, "Suspended PausedBySpec"},
		{"with a setting for its shutdown", `status: {ready: true, gracefulShutdown: true}`, "Ready Ready"},
		{"asked to be stopped", `spec: {state: stopped}, ` + with(isReady), "Suspended PausedBySpec: spec.state is stopped"},
		{"asked to be a rule that is off", `spec: {state: disabled}, ` + with(isReady), "Ready Ready"},
		{"with its update paused", `spec: {updateStrategy: {rollingUpdate: {paused: true}}}`, "Suspended PausedBySpec"},
		{"paused by annotation", `metadata: {annotations: {example.io/pause-reconciliation: "true"}}`, "Suspended PausedByAnnotation"},
		{"not paused", `metadata: {annotations: {example.io/paused: "false"}}, spec: {paused: false, stopOnError: true}, ` + with(isReady), "Ready Ready"},
	})
	check(t, "ImageJob.example.io", []example{
		{"running", `status: {state: running}`, "Running Running"},
		{"running, by its condition", with(is("Succeeded", "Unknown", "Running")), "Running Running"},
		{"that has not failed yet", with(is("Failed", "False", "")), "Pending StatusNotRecognized"},
		{"ended badly", with(is("Succeeded", "False", "Purple")), "Degraded Purple"},
		{"done, in a field named after it", `status: {jobStatus: SUCCEEDED}`, "Succeeded SUCCEEDED"},
		{"done, in a map named after it", `status: {jobState: {state: Completed}}`, "Succeeded Completed"},
		{"with only a side matter done", `status: {upload: {state: Completed}}`, "Pending Completed"},
		{"done, in a map named after its kind", `status: {imageJobResult: {status: successful}}`, "Succeeded Successful"},
		{"done, by a condition named after it", with(is("JobCompleted", "True", "")), "Succeeded JobCompleted"},
		{"past a milestone", with(is("UploadCompleted", "True", "")), "Pending UploadCompleted"},
		{"active past a milestone", `status: {active: 1, ` + list(is("UploadCompleted", "True", "")) + `}`, "Running Active"},
		{"only let in", `status: {phase: Accepted}`, "Pending Accepted"},
		{"ended, but not well", `status: {phase: Finished, ` + list(is("Succeeded", "False", "Purple")) + `}`, "Degraded Purple"},
		{"ended without passing", `status: {state: Completed, passed: false}`, "Degraded NotPassed"},
		{"ended by its deletion", `metadata: {` + deleted + `}, ` + with(is("Complete", "True", "")+`, lastTransitionTime: "2026-01-01T00:10:02Z"`), "Pending Terminating"},
		{"ended by its deletion, by a field", `metadata: {` + deleted + `}, status: {phase: Succeeded, finishedAt: "2026-01-01T00:10:02Z"}`, "Pending Terminating"},
		{"deleted as it ended", `metadata: {` + deleted + `}, status: {phase: Succeeded, finishedAt: "2026-01-01T00:10:00Z"}`, "Succeeded Succeeded"},
		{"done and stopped", with(is("Running", "False", "Stopped"), is("Succeeded", "True", "")), "Succeeded Succeeded"},
		{"running, with a stage done", `status: {phase: Running, stage: Completed}`, "Running Running"},
		{"with only a word of a start", `status: {message: Accepted}`, "Pending StatusNotRecognized"},
		{"with only a word of its end", `status: {message: Done}`, "Succeeded Done"},
		{"done despite a step", `status: {phase: Succeeded, steps: [{phase: Failed}]}`, "Succeeded Succeeded"},
		{"done and being deleted", `metadata: {` + deleted + `}, status: {phase: Succeeded}`, "Succeeded Succeeded"},
	})
	for _, kind := range []string{"JobSet.example.io", widget} {
		counts := func(active int, condition string) string {
			return fmt.Sprintf(`status: {groups: [{active: %d, succeeded: 1}], %s}`, active, list(is(condition, "True", "")))
		}
		check(t, kind, []example{
			{"whose Jobs run", counts(1, "WarmupCompleted"), "Running Active"},
			{"between its Jobs", counts(0, "WarmupCompleted"), "Pending WarmupCompleted"},
			{"whose Jobs are done", counts(0, "Completed"), "Succeeded Completed"},
		})
	}
	check(t, "ImageScan.example.io", []example{{"running", `status: {phase: Running}`, "Running Running"}})
}

func TestCustomComponents(t *testing.T) {
	accepted := `{` + list(is("Accepted", "True", "")+`, observedGeneration: 1`) + `}`
	check(t, widget, []example{
		{"accepted by all", `status: {parents: [` + accepted + `]}`, "Ready Accepted"},
		{"accepted before an edit", second + `status: {parents: [` + accepted + `]}`, "Pending GenerationNotObserved"},
		{"waiting for one", `status: {parents: [` + accepted + `, {` + list(is("Accepted", "Unknown", "")) + `}]}`, "Pending NotAccepted"},
		{"refused by one", `status: {parents: [` + accepted + `, {` + list(is("Accepted", "False", "NotAllowed")) + `}]}`, "Degraded NotAllowed: parents: condition Accepted is False"},
		{"with a zone short", `status: {zones: {a: {size: 2, ready: 2}, b: {size: 2, ready: 1}}}`, "Pending ReplicasUnavailable: zones.b: 1 of 2 replicas are ready"},
		{"ready while a part is busy", `status: {cache: {state: Loading}, ` + list(isReady) + `}`, "Ready Ready"},
		{"ready while a part is broken", `status: {cache: {state: Error}, ` + list(isReady) + `}`, "Degraded Error: cache: state is Error"},
		{"ready with a fault deep down", `status: {pipes: [{workers: [{state: Running}, {state: Failed}]}], ` + list(isReady) + `}`, "Degraded Failed: pipes.workers: state is Failed"},
		{"ready with an old fault deep down", `status: {pipes: [{history: [{state: Failed}]}], ` + list(isReady) + `}`, "Ready Ready"},
	})
}

func TestAnEntryLeftBehindDoesNotCount(t *testing.T) {
	entry := func(gateway, accepted string, generation int) string {
		return fmt.Sprintf(`{parentRef: {name: %s}, conditions: [{%s, observedGeneration: %d}]}`, gateway, is("Accepted", accepted, ""), generation)
	}
	route := func(refs string, entries ...string) string {
		return second + `spec: {parentRefs: [` + refs + `]}, status: {parents: [` + strings.Join(entries, ", ") + `]}`
	}
	check(t, widget, []example{
		{"by a former gateway", route(`{name: b}`, entry("a", "False", 1), entry("b", "True", 2)), "Ready Accepted"},
		{"by a former controller", route(`{name: b}`, entry("b", "False", 1), entry("b", "True", 2)), "Ready Accepted"},
		{"beside a refusal", route(`{name: b}`, entry("a", "True", 1), entry("b", "False", 2)), "Degraded NotAccepted"},
		{"unless its gateway is only slow", route(`{name: a}, {name: b}`, entry("a", "True", 1), entry("b", "True", 2)), "Pending GenerationNotObserved"},
		{"unless it is all there is", route(`{name: b}`, entry("a", "True", 1)), "Pending GenerationNotObserved"},
	})
}

func TestOnlyTheCurrentGenerationCounts(t *testing.T) {
	observed := func(generation string) string {
		return second + `status: {observedGeneration: ` + generation + `, ` + list(isReady) + `}`
	}
	check(t, widget, []example{
		{"old on the status", observed(`1`), "Pending GenerationNotObserved"},
		{"old, in digits", observed(`"1"`), "Pending GenerationNotObserved"},
		{"old on the condition", second + with(isReady+`, observedGeneration: 1`), "Pending GenerationNotObserved"},
		{"current", observed(`2`), "Ready Ready"},
		{"a hash", observed(`5b9f7c`), "Ready Ready"},
		{"a map", observed(`{a: 1}`), "Ready Ready"},
		{"an old fault", second + with(isReady+`, observedGeneration: 2`, is("Stalled", "True", "")+`, observedGeneration: 1`), "Ready Ready"},
		{"a fault on the first try", `metadata: {generation: 1}, status: {observedGeneration: -1, ` + list(is("Ready", "False", "BuildFailed")) + `}`, "Degraded BuildFailed"},
		{"a fault that may be old", second + `status: {observedGeneration: 1, ` + list(is("Ready", "False", "BuildFailed")) + `}`, "Pending GenerationNotObserved"},
		{"a new fault on an old status", second + `status: {observedGeneration: -1, ` + list(is("Ready", "False", "BuildFailed")+`, observedGeneration: 2`) + `}`, "Degraded BuildFailed"},
	})
}

func TestOddStatuses(t *testing.T) {
	check(t, widget, []example{
		{"none yet", ``, "Pending NoStatus"},
		{"empty", `status: {}`, "Pending NoStatus"},
		{"a string", `status: Running`, "Ready Running"},
		{"a list", `status: [1]`, "Pending StatusNotRecognized"},
		{"conditions as a map", `status: {conditions: {Ready: {status: "True"}}}`, "Ready Ready"},
		{"conditions as a map of flags", `status: {conditions: {Ready: true, Degraded: true}}`, "Degraded Degraded"},
		{"null entries", `status: {conditions: [null, 7, {}, {` + isReady + `}]}`, "Ready Ready"},
		{"a huge message", with(is("Stalled", "True", "") + `, message: ` + strings.Repeat("x", 1<<20)), "Degraded Stalled: " + strings.Repeat("x", 253) + "…"},
	})
}

func TestAKindWithoutAStatusSubresource(t *testing.T) {
	j := Judge{Kind: schema.ParseGroupKind(widget)}
	if got := j.Verdict(object(t, ``)); got != (Verdict{State: Ready, Reason: "Exists", Guessed: true}) {
		t.Errorf("with no status: %+v", got)
	}
	if got := j.Verdict(object(t, `status: {phase: Error}`)); got.State != Degraded || got.Nature != LongLived {
		t.Errorf("with a status all the same: %+v", got)
	}
}
