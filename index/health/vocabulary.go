package health

import "strings"

// This file is all that the package knows of operators' language: single words
// and the names of common fields. It names no operator and no API group.

// tone is what a word or phrase says of health.
type tone uint8

const (
	neutral tone = iota
	begun        // a step on the way, which does not make an object ready
	good         // as desired
	done         // ended well
	unmet        // not as desired, with no cause given
	busy         // on its way
	missing      // needs something that is not there, and may be on its way
	paused       // stopped on purpose
	broken       // needs help
)

var wordTones = index(map[tone]string{
	broken: `abnormal abort aborted backoff bad blocked broken canceled cancelled cannot conflict conflicted conflicting
		corrupt corrupted crash crashed crashing crashloop critical dead deadlock declined degraded denied
		disconnected disrupted down err errored error errors evicted exceeded exception exhausted expired fail failed
		failing fails failure failures fallback fatal fault faulted faulty forbidden illegal impaired inaccessible
		inadmissible incompatible inconsistent incorrect insufficient interrupted invalid killed lost malformed misconfiguration
		misconfigured mismatch noncompliant offline oom orphaned panic problem problems recoverable red refused rejected
		revoked rolledback stalled stuck terminal timedout timeout unable unauthenticated unauthorized unhealthy unreachable unrecoverable
		unresolvable unresponsive unschedulable unsuccessful unsupported violated violation violations warn warning warnings wrong`,

	paused: `disabled frozen halted hibernate hibernated hibernation hold ignored inactive pause paused shutdown shutoff
		sleeping stopped suspend suspended`,

	missing: `absent missing nonexistent notfound unresolved`,

	busy: `activating adding allocating applying attaching awaiting binding booting bootstrapping building checking
		cleaning cloning configuring connecting converging creating deleting deploying deprovisioning destroying disrupting
		detaching downloading draining enqueued executing expanding fetching finalizing generating hibernating
		importing initialising initializing inprogress inspecting installing issuing joining launching loading migrating
		modifying pausing pending planning preparing processing progress progressing promoting provisioning pulling
		queued rebalancing rebooting rebuilding reconciling reconfiguring recovering recreating registering removing
		renewing replacing resizing resolving restarting restoring resuming retrying rolling rotating scaling
		scheduling setting shrinking starting stopping submitting suspending switching synchronizing syncing
		terminating transitioning uninstalling updating upgrading uploading validating verifying wait waiting`,

	unmet: `drifted incomplete notready outdated outofsync partial partially stale unavailable unbound unknown
		unready unsynced yellow`,

	done: `complete completed done finished succeed succeeded success successful`,

	good: `accepted active admitted advertised alive applied approved associated attached available bound compliant
		configured connected deployed discovered enforced established exist exists formed green healthy installed insync
		issued latest live loaded normal ok online operational pass passed passing programmed propagated provided provisioned
		published reachable ready reconciled registered released resolved running satisfied serving stable steady
		successfully synced synchronized updated uptodate valid validated verified working`,

	begun: `created initialised initialized started`,
})

var (
	negations = set(`no non not without never isnt doesnt`)

	// What follows one of these is an aim, not an outcome.
	aims = set(`for to until`)

	// What follows one of these is true only in part.
	partials = set(`partial partially`)

	// To deny one of these is to report a fault, not a wait: compare NotValid with NotReady.
	essentials = set(`accepted admitted allowed authenticated authorized compatible compliant healthy pass passed permitted
		reachable succeeded success successful supported synced valid`)

	// To deny one of these is to say that work which has ended did not end well.
	outcomes = set(`pass passed succeeded success successful`)

	// A condition with one of these words tells of a step on the way, however well it went.
	milestones = set(`bootstrap bootstrapped dependencies finalizer finalizers init initialisation initialised initialization
		initialized launched precheck preflight prerequisites registered scheduled startup submitted`)

	// Work in one of these states has only been let in.
	admissions = set(`accepted admitted approved valid validated`)

	// These are good as a whole state, and say nothing within a phrase: compare Up with SettingUp.
	steadyStates = set(`activated allocated current enabled generated idle inuse processed promoted runnable standby up upgraded`)

	// With one of these before it, a state is that of the whole object.
	wholes = set(`current overall terminal`)

	// For one of these reasons, Degraded is how an operator says "not up yet".
	firstSteps = set(`bootstrapping creating deploying initialising initializing installing provisioning starting`)

	// The last word of a condition that answers a fault of the same subject.
	successes = set(`succeeded success successful`)

	// To deny one of these is to say that something is missing.
	presences = set(`exist exists found match matching provided resolved set specified such`)

	// phrases are read as one word.
	phrases = strings.NewReplacer(
		" up to date ", " uptodate ", " out of sync ", " outofsync ", " out of date ", " outdated ", " in sync ", " insync ",
		" timed out ", " timeout ", " back off ", " backoff ", " shut down ", " shutdown ", " limit reached ", " exceeded ",
		" scaled down ", " stopped ", " scale down ", " scaling ", " scaling down ", " scaling ", " shutting down ", " stopping ",
		" powered off ", " stopped ", " could not ", " cannot ", " can not ", " cannot ", " failing over ", " switching ",
		" fail over ", " switching ", " backing up ", " uploading ", " already exists ", " conflict ",
		" running reconciliation ", " reconciling ", " rolling restart ", " rolling ", " rolling update ", " rolling ",
		" rolling upgrade ", " rolling ", " last observed ", " current ", " last known ", " current ",
		" last operation ", " operation ", " last update ", " update ", " last reconcile ", " reconcile ",
		" rolled back ", " rolledback ", " rollback complete ", " rolledback ", " delete complete ", " deleting ",
	)

	// In a message, which is prose, only these words are taken for a fault.
	faultsInProse = set(`cannot denied error errors exceeded exception failed failing failure forbidden invalid refused rejected
		unable unauthorized`)

	// A condition or flag of one of these names speaks for the whole object.
	summaries = set(`ready available healthy readytouse`)

	// A condition of one of these names is as often false as true in good health.
	incidental = set(`active running released updated`)

	// These name work that ends: in a kind's name, and before "running".
	works = set(`backup build execution experiment import job migration restore run scan snapshot task test transfer
		trial upgrade workflow`)

	// With one of these in its name, a kind only starts such work.
	schedules = set(`cron schedule scheduled`)

	// A condition with one of these words gives advice, whatever its status.
	advisories = set(`deprecated deprecation warning warnings`)

	// The last word of a field that holds a state, or the text of an error.
	stateFields = set(`compliant health phase result stage state status`)
	errorFields = set(`err errmsg error errordescription errormessage errormsg errorreason errors failuremessage failurereason
		problems`)

	// A field with one of these words is not about the present.
	notPresent = set(`desired expected history initial last next old past prev previous requested spec target`)

	// Fields of a spec that name the state to be in.
	wishFields = set(`desiredPhase desiredState state targetState`)

	// The names of flags in a spec, of annotations and of such states, that stop an operator.
	pauseFlags = set(`halted hibernate hibernated hibernation pause paused pausereconcile pausereconciliation
		reconcilepaused reconciliationpaused stop stopped suspend suspended`)
)

// Fields that count replicas, the most telling first.
var (
	wantedInSpec   = strings.Fields(`replicas instances size`)
	wantedInStatus = strings.Fields(`desiredReplicas desiredNumberScheduled replicas instances members size desired
		desiredNodes expectedNodes expectedMachines expectedPods`)
	readyCounts = strings.Fields(`availableReplicas readyReplicas numberAvailable numberReady readyInstances readyMembers updatedReadyReplicas ready
		readyNodes availableNodes readyPods currentHealthy`)
	updatedCounts = strings.Fields(`updatedReplicas upToDateReplicas updatedNumberScheduled`)
)

// Fields that only the status of work that ends has. Some are null until it does.
var workFields = set(`completionTime completionTimestamp completedAt finishedAt finishTime succeeded terminationTime`)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

func index(groups map[tone]string) map[string]tone {
	tones := map[string]tone{}
	for tone, words := range groups {
		for word := range strings.FieldsSeq(words) {
			tones[word] = tone
		}
	}
	return tones
}
