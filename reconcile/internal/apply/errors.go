package apply

import (
	"fmt"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
)

// refused reports whether a write surely did not happen.
func refused(err error) bool {
	return problem.Of(err) != nil || invalid(err) || apierrors.IsForbidden(err) ||
		apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err) || apierrors.IsRequestEntityTooLargeError(err) ||
		apierrors.IsInternalError(err) && strings.Contains(err.Error(), "failed calling webhook")
}

// typedPatchFailure starts the answer, with code 500, to an apply of an object
// that does not fit its schema.
const typedPatchFailure = "failed to create typed patch object"

func invalid(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || err != nil && strings.HasPrefix(err.Error(), typedPatchFailure)
}

// lacksRight tells a refusal by RBAC from one by a quota or an admission policy.
func lacksRight(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), " cannot ") && strings.Contains(err.Error(), " resource ")
}

// explain leaves out the object's name and the reason, which stand before the
// message and would crowd the cause out of it.
func explain(a plan.Action, err error) string {
	message := err.Error()
	if _, cause, named := strings.Cut(message, strconv.Quote(a.Ref.Name)+" is "); named {
		message = strings.TrimPrefix(strings.TrimPrefix(cause, "invalid: "), "forbidden: ")
	} else if _, cause, named := strings.Cut(message, "): "); named && strings.HasPrefix(message, typedPatchFailure) {
		message = cause
	}
	if lacksRight(err) {
		return fmt.Sprintf("an administrator must grant Brood list, create, patch and delete on %s: %s", a.Ref.Kind, message)
	}
	return message
}
