package v1alpha1

// Schedule says when rounds start. Its cron, timeZone and startingDeadline may
// hold ${= CEL } over `parent`.
//
// +structType=atomic
type Schedule struct {
	// Cron is a schedule as in a CronJob, such as "0 2 * * *" or @hourly. An
	// expression that gives none leaves the parent without a schedule.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule=`self.contains('${=') || self.matches('^ *([^ @=]+( +[^ ]+){4}|@(yearly|annually|monthly|weekly|daily|midnight|hourly|every [0-9.a-zµ]+)) *$')`,message="give five fields (minute, hour, day of month, month, day of week) as in '0 2 * * *', or a word such as @daily; a zone goes in timeZone"
	// +kubebuilder:validation:XValidation:rule=`self.contains('${=') || !self.matches('^ *[^ @]+( +[^ ]+){4} *$') || self.matches('(?i)^ *([^ ]+ +){0}(([*?]|[0-5]?[0-9])(/[0-9]+)?[-,])*([*?]|[0-5]?[0-9])(/[0-9]+)?( |$)')`,message="the minute field takes 0 to 59"
	// +kubebuilder:validation:XValidation:rule=`self.contains('${=') || !self.matches('^ *[^ @]+( +[^ ]+){4} *$') || self.matches('(?i)^ *([^ ]+ +){1}(([*?]|[01]?[0-9]|2[0-3])(/[0-9]+)?[-,])*([*?]|[01]?[0-9]|2[0-3])(/[0-9]+)?( |$)')`,message="the hour field takes 0 to 23"
	// +kubebuilder:validation:XValidation:rule=`self.contains('${=') || !self.matches('^ *[^ @]+( +[^ ]+){4} *$') || self.matches('(?i)^ *([^ ]+ +){2}(([*?]|0?[1-9]|[12][0-9]|3[01])(/[0-9]+)?[-,])*([*?]|0?[1-9]|[12][0-9]|3[01])(/[0-9]+)?( |$)')`,message="the day-of-month field takes 1 to 31"
	// +kubebuilder:validation:XValidation:rule=`self.contains('${=') || !self.matches('^ *[^ @]+( +[^ ]+){4} *$') || self.matches('(?i)^ *([^ ]+ +){3}(([*?]|0?[1-9]|1[0-2]|[a-z]{3})(/[0-9]+)?[-,])*([*?]|0?[1-9]|1[0-2]|[a-z]{3})(/[0-9]+)?( |$)')`,message="the month field takes 1 to 12, or jan to dec"
	// +kubebuilder:validation:XValidation:rule=`self.contains('${=') || !self.matches('^ *[^ @]+( +[^ ]+){4} *$') || self.matches('(?i)^ *([^ ]+ +){4}(([*?]|0?[0-6]|[a-z]{3})(/[0-9]+)?[-,])*([*?]|0?[0-6]|[a-z]{3})(/[0-9]+)?( |$)')`,message="the day-of-week field takes 0 to 6, or sun to sat"
	Cron string `json:"cron"`

	// TimeZone is a name such as Europe/Berlin. The default is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule=`self.contains('${=') || self != 'Local' && !self.contains(':') && timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0`,message="give the name of a time zone, such as Europe/Berlin"
	TimeZone string `json:"timeZone,omitempty"`

	// Overlap says what a firing does during a round: nothing (Skip, the
	// default), or cancel that round and start the next (Replace).
	// +optional
	Overlap Overlap `json:"overlap,omitempty"`

	// StartingDeadline drops a firing that cannot be served within this time. By
	// default the latest firing that was missed is served however late.
	// +optional
	StartingDeadline Duration `json:"startingDeadline,omitempty"`
}

// Overlap says what a firing does during a round.
// +kubebuilder:validation:Enum=Skip;Replace
type Overlap string

// The values of overlap.
const (
	OverlapSkip    Overlap = "Skip"
	OverlapReplace Overlap = "Replace"
)
