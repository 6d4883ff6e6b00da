package health

var (
	noStatus    = verdict(Pending, "NoStatus", "its controller has not reported yet")
	terminating = verdict(Pending, "Terminating", "being deleted")
)

type condition struct {
	kind, reason, message string
	status                truth
	generation            int64
}

func findCondition(obj fields, kind string) condition {
	list, _ := obj.child("status")["conditions"].([]any)
	for _, entry := range list {
		m, _ := entry.(map[string]any)
		if c := fields(m); c.text("type") == kind {
			generation, _ := c.number("observedGeneration")
			return condition{kind, c.text("reason"), c.text("message"), c.truth("status"), generation}
		}
	}
	return condition{}
}

// custom judges a kind that has no rule of its own.
func custom(obj fields, hasStatus bool) Verdict {
	if obj["status"] == nil {
		if hasStatus {
			return longLived(noStatus)
		}
		return exists
	}
	generation, _ := obj.child("metadata").number("generation")
	ready := findCondition(obj, "Ready")
	if seen, ok := obj.child("status").number("observedGeneration"); ok && seen < generation || ready.generation > 0 && ready.generation < generation {
		return longLived(unobserved)
	}
	if c := findCondition(obj, "Stalled"); c.status == isTrue {
		return longLived(verdict(Degraded, c.reason, c.message))
	}
	if ready.status == isTrue {
		return longLived(verdict(Ready, ready.reason, ""))
	}
	return longLived(verdict(Pending, ready.reason, ready.message))
}
