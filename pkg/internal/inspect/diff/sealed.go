package diff

// Sealed is a finished Result without exported fields, for a public type to be defined by.
type Sealed struct{ result *Result }

// Seal finishes a result. It lets go of the rendered releases, of which a fleet has too many to keep.
func Seal(r *Result) *Sealed {
	r.releaseSecrets = nil
	return &Sealed{result: r}
}

// Result returns what was sealed.
func (s *Sealed) Result() *Result { return s.result }
