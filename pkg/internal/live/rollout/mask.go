package rollout

import (
	"errors"
	"slices"

	"github.com/aicr/aicr/pkg/internal/live/health"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

func (s *session) setMasker(id releases.ID, masker *releases.Masker) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.maskers[id] = masker
}

// maskerOf returns nil for a release that is not known to have values by reference.
func (s *session) maskerOf(id releases.ID) *releases.Masker {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.maskers[id]
}

// checkerOf returns a checker that quotes none of a release's values by reference.
func (s *session) checkerOf(id releases.ID) *health.Checker {
	return s.checker.Masking(s.maskerOf(id).Mask)
}

// maskRollback hides all the values of a release that has had some by reference, unless a bundle says which.
func (s *session) maskRollback(id releases.ID, history []*releases.Revision) {
	hadSome := func(c *record.RunChange) bool { return c.ByReference }
	if slices.ContainsFunc(changesOf(s.journal.past, id), hadSome) && s.maskerOf(id) == nil {
		s.setMasker(id, &releases.Masker{})
	}
	for _, r := range history {
		s.maskerOf(id).Learn(r)
	}
}

// maskedError keeps the class of an error whose text may hold a secret.
type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

// maskScriptError is for rollback.sh, which unlike install.sh does not know the secrets.
func (s *session) maskScriptError(id releases.ID, err error) error {
	if _, isScript := errors.AsType[*scriptError](err); !isScript {
		return err
	}
	return maskedError{text: s.maskerOf(id).Mask(err.Error()), cause: err}
}
