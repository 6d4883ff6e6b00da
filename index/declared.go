package index

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// These repeat names of the API, which this package cannot import.
const (
	childLabel      = "brood.dev/child"
	instanceLabel   = "brood.dev/instance"
	tryLabel        = "brood.dev/try"
	roundLabel      = "brood.dev/round"
	ttlAnnotation   = "brood.dev/withheld-ttl"
	appliedLabel    = "brood.dev/applied"
	resultFinalizer = "brood.dev/result"
	fieldManager    = "brood"
)

// Declared is what an object that Brood created, or a Pod of one, says of itself.
type Declared struct {
	// Child is the name under which it was declared.
	Child string
	// Instance is a digest of the parent's UID, Child and the item.
	Instance string `json:",omitempty"`
	// Try is the number of a try, and 0 for anything else.
	Try int32 `json:",omitempty"`
	// Round is the number of a try's round, where rounds are recorded.
	Round int32 `json:",omitempty"`
	// WithheldTTL is the ttlSecondsAfterFinished that a Job is to get when it is released.
	WithheldTTL string `json:",omitempty"`
	// Held is true while a finalizer keeps it until its result is stored.
	Held bool `json:",omitempty"`
	// Authored is true if the server says that Brood wrote it. Labels and owner
	// references do not show that: a copy made by hand has them too.
	Authored bool `json:",omitempty"`
	// Applied is a digest of what was last applied to a long-lived child.
	Applied string `json:",omitempty"`
	// Fields is a digest of the fields that Brood owns. Whoever changes or removes
	// one takes it from Brood, so drift shows here without the object being kept.
	Fields string `json:",omitempty"`
}

// IsTry reports whether the row is a try. One that has lost its labels is known by its finalizer.
func (c *Child) IsTry() bool { return c.Declared != nil && (c.Declared.Try > 0 || c.Declared.Held) }

// Held reports whether the row is a try that still has Brood's finalizer. The row may be nil.
func (c *Child) Held() bool { return c != nil && c.Declared != nil && c.Declared.Held }

func projectDeclared(obj metav1.Object) *Declared {
	labels := obj.GetLabels()
	if labels[childLabel] == "" && labels[instanceLabel] == "" && !slices.Contains(obj.GetFinalizers(), resultFinalizer) {
		return nil
	}
	return DeclaredOf(obj)
}

// DeclaredOf reads an object even if it has lost Brood's labels.
func DeclaredOf(obj metav1.Object) *Declared {
	labels := obj.GetLabels()
	d := &Declared{
		Child: labels[childLabel], Instance: labels[instanceLabel], Applied: labels[appliedLabel],
		Held: slices.Contains(obj.GetFinalizers(), resultFinalizer),
	}
	if try, err := strconv.ParseUint(labels[tryLabel], 10, 30); err == nil {
		d.Try = int32(try)
	}
	if round, err := strconv.ParseUint(labels[roundLabel], 10, 30); err == nil {
		d.Round = int32(round)
	}
	if ttl, err := strconv.ParseUint(obj.GetAnnotations()[ttlAnnotation], 10, 31); err == nil && d.Held {
		d.WithheldTTL = strconv.FormatUint(ttl, 10)
	}
	if d.Applied != "" {
		d.Fields = "none" // not every server tracks fields
	}
	for _, entry := range obj.GetManagedFields() {
		if entry.Manager != fieldManager || entry.Subresource != "" {
			continue
		}
		d.Authored = true
		if entry.Operation == metav1.ManagedFieldsOperationApply && entry.FieldsV1 != nil {
			d.Fields = digestFields(entry.FieldsV1)
		}
	}
	return d
}

// digestFields encodes the set anew, because the order of its keys depends on
// whether it came as JSON or as protobuf.
func digestFields(fields *metav1.FieldsV1) string {
	raw, _ := fields.MarshalJSON()
	var set map[string]any
	if json.Unmarshal(raw, &set) == nil {
		raw, _ = json.Marshal(set)
	}
	sum := sha256.Sum256(raw)
	return hex.EncodeToString(sum[:8])
}
