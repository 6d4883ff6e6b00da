package declare

// ReadsStatus reports whether a change of the parent's status alone may change its expansion.
func (w *Workflow) ReadsStatus() bool { return w.readsStatus }
