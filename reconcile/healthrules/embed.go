// Package healthrules holds the HealthRules that Brood ships for popular
// operators. They say only what the conventions of package health get wrong.
//
// A file is a HealthRuleList, named for its API group. An operator whose kinds
// are too many to list has one file for the domain above its groups, and * in
// its kinds. The folder testdata has objects of every operator, also of those
// that need no rule.
//
// It is no part of Brood's library, and may change in any release.
package healthrules

import "embed"

// Files holds GROUP.yaml for each API group that has rules.
//
//go:embed *.yaml
var Files embed.FS
