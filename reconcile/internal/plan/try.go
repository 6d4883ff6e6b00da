package plan

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

// UnderWay reports whether a run has a try whose result is not yet known.
func UnderWay(run *v1alpha1.Run) bool {
	return run.Current != nil && run.Current.Stage != v1alpha1.TryStopping
}

// actionFor describes a run's current try.
func (p *planner) actionFor(verb Verb, run *v1alpha1.Run) Action {
	try := run.Current
	return Action{
		Verb: verb, Ref: Ref{schema.GroupKind{Group: try.APIGroup, Kind: try.Kind}, try.Name},
		Key: keyOf(run), Instance: p.instances[keyOf(run)], Try: run.Tries + 1, UID: try.UID, Round: try.Round,
	}
}

// updateRun brings a run up to date with what can be seen of its tries.
func (p *planner) updateRun(run *v1alpha1.Run) {
	key := keyOf(run)
	if run.Current != nil {
		p.follow(run)
	}
	if in := p.instances[key]; in != nil {
		p.recover(run, p.tries[in.ID])
	}
	if run.Superseded && run.Current == nil {
		p.dropResult(run)
	}
	if run.Current != nil {
		p.slots[run.Child]++
		p.leaving[run.Child] = p.leaving[run.Child] || p.instances[key] == nil
	}
}

// recover takes up the tries that the history lacks, because it was lost or a
// create that seemed refused went through.
func (p *planner) recover(run *v1alpha1.Run, tries []*index.Child) {
	for _, object := range tries {
		switch {
		case object.Declared.Try <= run.Tries:
		case run.Current != nil:
			p.current[object.UID] = true
		default:
			ref := RefOf(object)
			run.Tries = object.Declared.Try - 1
			run.Current = &v1alpha1.Try{Stage: v1alpha1.TryClaimed, APIGroup: ref.Kind.Group, Kind: ref.Kind.Kind, Name: ref.Name, Round: object.Declared.Round}
			p.follow(run)
		}
	}
}

func (p *planner) follow(run *v1alpha1.Run) {
	action := p.actionFor(Inspect, run)
	object := p.find(action)
	switch {
	case !UnderWay(run):
		p.drain(run, object)
	case object != nil:
		p.observe(run, action, object)
	case !p.finding(action.Key, action.Ref).Absent:
		p.seek(action)
	case action.UID == "":
		run.Current = nil
	default:
		p.fail(run, p.Now, "Vanished", "it is gone, and its result with it")
		p.stop(run, nil)
	}
}

// seek asks after a try that the index does not show. A claim that is no longer
// wanted as it was made is only looked for.
func (p *planner) seek(action Action) {
	// A parent may be kept suspended until a restore has brought all its objects.
	if p.suspended && p.Adopt && p.inherited() || p.waitsUntil(p.backoff(action.Key).Until) {
		return
	}
	in := action.Instance
	if action.UID == "" && p.mayStart() && in != nil && in.RunOnce && !in.Placeholder &&
		!p.stops(action) && !p.claimOutdated(in) &&
		action.Ref == (Ref{in.Kind.GroupKind(), in.Name(action.Try)}) {
		action.Verb = Create
	}
	p.act(action)
}

func (p *planner) observe(run *v1alpha1.Run, action Action, object *index.Child) {
	if run.Current.Stage == v1alpha1.TryClaimed {
		p.reach(run, v1alpha1.TryCreated, object)
		p.announce(reasonCreated, action.Key, "created %s", action.Ref)
	}
	if run.Current.UID != object.UID {
		p.reach(run, run.Current.Stage, object)
	}
	if run.Current.Stage == v1alpha1.TryCreated && (object.AsTry().State == health.Running || ended(object) || succeeded(object)) {
		p.reach(run, v1alpha1.TryStarted, object)
		p.announce(reasonStarted, action.Key, "%s started", action.Ref)
	}
	p.Represented[object.UID] = action.Instance != nil
	if d := declared(object); d.Child != run.Child || d.Instance == "" || d.Try != action.Try {
		if action.UID = object.UID; !p.waitsUntil(p.backoff(action.Key).Until) {
			p.act(action)
		}
	}
	p.noteCause(run, object)
	switch killed := p.killedPod(object); {
	case killed != nil:
		_, duration := p.timing(object)
		run.LastDuration = duration.String()
		p.fail(run, p.Now, killed.Reason, join(RefOf(killed).String(), killed.Message))
		p.stop(run, object)
	case ended(object) || succeeded(object) || object.Deleting:
		p.conclude(run, action, object)
	case p.stops(action):
		// The failure is stored before the try is deleted, so nothing that it does on its way out counts.
		p.round.interrupted = true
		_, duration := p.timing(object)
		run.LastDuration = duration.String()
		p.fail(run, p.Now, p.round.stop, withCause("it was stopped, as "+p.round.whyStopped(), run.Current.Cause))
		p.stop(run, object)
	default:
		p.current[object.UID] = true
	}
}

// stops reports whether the action's try belongs to a round that is being stopped.
func (p *planner) stops(action Action) bool {
	s := p.stages[action.Key.Child]
	return s != nil && !s.Repeats && p.round.stops(s.Step)
}

// count ends a run's current try. Failures count within a round.
func (p *planner) count(run *v1alpha1.Run) {
	if max(run.Current.Round, 1) != roundOf(run) {
		run.FailuresInARow = 0
	}
	run.Tries++
	run.Round, run.Digest = run.Current.Round, run.Current.Digest
	p.round.sawResult = p.round.sawResult || run.Round > 0
}

func (p *planner) conclude(run *v1alpha1.Run, action Action, object *index.Child) {
	end, duration := p.timing(object)
	run.LastDuration = duration.String()
	switch {
	case succeeded(object):
		p.count(run)
		p.dropOutput(run)
		run.LastSuccess.Time, run.FailuresInARow = end, 0
		run.Reason, run.Message, run.RetryRequested, run.Current = "", "", false, nil
		p.announce(reasonSucceeded, action.Key, "%s succeeded after %s", action.Ref, duration)
	case ended(object):
		p.fail(run, end, object.Reason, p.cause(object, run.Current.Cause))
		run.Current = nil
	default:
		p.fail(run, end, "Deleted", "it was deleted before it ended")
		p.stop(run, object)
	}
}

func (p *planner) reach(run *v1alpha1.Run, stage v1alpha1.TryStage, object *index.Child) {
	try := *run.Current
	if try.Stage = stage; object != nil {
		try.UID = object.UID
	}
	run.Current = &try
}

func (p *planner) fail(run *v1alpha1.Run, at time.Time, reason, message string) {
	action := p.actionFor(Inspect, run)
	p.count(run)
	run.FailuresInARow++
	run.LastFailure.Time = stamp(at).Time
	run.Reason, run.Message, run.RetryRequested = reason, health.Clip(message), false
	p.announce(reasonFailed, action.Key, "%s failed: %s", action.Ref, cause(run))
}

// stop keeps the slot of a try that has failed by deletion, or is to be deleted.
func (p *planner) stop(run *v1alpha1.Run, object *index.Child) {
	p.reach(run, v1alpha1.TryStopping, nil)
	p.drain(run, object)
}

// drain frees a slot on the server's word only: the watch of Pods may lag
// behind that of their Job.
func (p *planner) drain(run *v1alpha1.Run, object *index.Child) {
	action := p.actionFor(Drain, run)
	unfinished := func(pod *index.Child) bool { return !ended(pod) }
	switch {
	case object != nil && unfinished(object) && !succeeded(object) && !object.Deleting:
		if p.Declared != nil {
			p.current[object.UID], p.Represented[object.UID] = true, true
			p.cleanUpObject(Delete, object)
		}
	case object != nil && unfinished(object) && object.Deleting, slices.ContainsFunc(p.pods[action.Key.ID(p.Seed)], unfinished):
	case p.finding(action.Key, action.Ref).Drained:
		run.Current = nil
	case !p.waitsUntil(p.backoff(action.Key).Until):
		p.act(action)
	}
}

// timing returns when a try ended, and how long it took. Objects give whole
// seconds, so the end is rounded up: no cool-off may be cut short.
func (p *planner) timing(object *index.Child) (end time.Time, duration time.Duration) {
	end, last := p.Now, p.Now.Unix()
	if object.Ended != 0 {
		last = min(max(object.Ended, object.Created), last)
		if reported := time.Unix(last+1, 0); reported.Before(end) {
			end = reported
		}
	}
	seconds := max(last-max(object.Started, object.Created), 0)
	return end.UTC().Truncate(time.Millisecond), time.Duration(seconds) * time.Second
}

func cause(run *v1alpha1.Run) string { return join(run.Reason, run.Message) }

func join(reason, message string) string {
	if message == "" {
		return reason
	}
	return reason + ": " + message
}
