package diff

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/secret"
	"github.com/aicr/aicr/pkg/internal/inspect/check"
)

// The effects of a danger.
const (
	// Fails is an upgrade that stops.
	Fails = "fails"
	// LosesData is an upgrade that passes, and deletes something.
	LosesData = "loses-data"
	// Harms is an upgrade that passes, and does other harm.
	Harms = "harms"
)

// Danger is one way in which the upgrade goes wrong.
type Danger struct {
	Effect string `json:"effect"`
	// Code is that of the finding, as check --from gives it.
	Code    string `json:"code,omitempty"`
	Release string `json:"release,omitempty"`
	// Subject is an object, as Kind/name.
	Subject string `json:"subject,omitempty"`
	Message string `json:"message"`
	// Place is the file and line that caused it, and Hint the way through.
	Place string `json:"place,omitempty"`
	Hint  string `json:"hint,omitempty"`
}

// AddDangers adds the findings of an upgrade's check. A remark, such as a waived warning, is no danger.
func (r *Result) AddDangers(findings diag.List) {
	for _, f := range findings.Masked() {
		if f.Severity == diag.Info {
			continue
		}
		message := strings.TrimPrefix(f.Message, about(f.Release, f.Subject))
		r.AddDanger(Danger{
			Effect:  effectOf(f),
			Code:    f.Code,
			Release: f.Release,
			Subject: f.Subject,
			Message: r.withoutSecrets(message, f),
			Place:   diag.Pos{Source: f.Pos.Source, Line: f.Pos.Line}.String(),
			Hint:    r.withoutSecrets(f.Hint, f),
		})
	}
}

func effectOf(f *diag.Diagnostic) string {
	if f.Severity == diag.Error {
		return Fails
	}
	switch f.Code {
	case check.DataLoss, check.DataLeftBehind, check.LostObject, check.RegeneratedSecret, check.WipedNodes:
		return LosesData
	}
	return Harms
}

// AddDanger adds one danger, whose texts hold no secret.
func (r *Result) AddDanger(d Danger) {
	r.DangerDetails = append(r.DangerDetails, d)
	i := slices.IndexFunc(r.Releases, func(release Release) bool { return release.Name == d.Release })
	if i < 0 {
		r.Dangers = append(r.Dangers, d.headline())
		return
	}
	r.Releases[i].Dangers = append(r.Releases[i].Dangers, about("", d.Subject)+d.verdict())
}

// withoutSecrets masks what a finding quotes of the bundles' credentials. The names of its release and
// object stay, even if a Secret has one as a user name.
func (r *Result) withoutSecrets(text string, f *diag.Diagnostic) string {
	known := r.secretsOf(f.Release)
	spans := secret.Merge(known.stored.In(text), known.given.In(text))
	isName := func(span secret.Span) bool { return strings.Contains(f.Release+" "+f.Subject, span.Of(text)) }
	return secret.Replace(text, slices.DeleteFunc(spans, isName))
}

func (r *Result) secretsOf(release string) secrets {
	if find := r.releaseSecrets[release]; find != nil {
		return find()
	}
	return secrets{}
}

// about returns the start of a finding's message, as in "web, Deployment/web: ".
func about(release, subject string) string {
	if release == "" && subject == "" {
		return ""
	}
	return strings.Trim(release+", "+subject, ", ") + ": "
}

// headline says what goes wrong where, and to what effect.
func (d Danger) headline() string { return about(d.Release, d.Subject) + d.verdict() }

// verdict returns the message, ending in its effect unless it names that already.
func (d Danger) verdict() string {
	effect := effectWords(d.Effect)
	if strings.Contains(d.Message, effect) {
		return d.Message
	}
	return d.Message + "; " + effect
}

// effectWords is empty for a danger whose message has to speak for itself.
func effectWords(effect string) string {
	switch effect {
	case Fails:
		return "the upgrade will fail"
	case LosesData:
		return "the upgrade can lose data"
	}
	return ""
}

// write writes the danger with its place and the way through below it.
func (d Danger) write(b *strings.Builder) {
	writeLine(b, "DANGER %s", d.headline())
	if d.Place != "" {
		writeLine(b, "    at %s", d.Place)
	}
	if d.Hint != "" {
		writeLine(b, "    hint: %s", d.Hint)
	}
}
