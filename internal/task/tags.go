package task

// The tags that mean something to Trialbox.
const (
	LanguageTag = "language"
	TwinTag     = "twin"  // shared by the versions of one task in several languages
	SplitTag    = "split" // HeldOut or Tuning
)

// The values of [SplitTag].
const (
	HeldOut = "held-out"
	Tuning  = "tuning"
)
