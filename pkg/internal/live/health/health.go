// Package health says whether objects in a cluster are ready, waits until they are, and explains why not.
//
// The verdicts are plain functions, in the files named *_rules.go. The methods of inspector fetch what
// those need, and only for an object that is not ready.
package health

import (
	"context"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/live/conn"
)

const (
	maxRequestsAtOnce = 8
	// maxLineLength bounds a message, an event or a line of a log, in characters.
	maxLineLength = 600
)

// State says how an object is doing.
type State string

// The states of an object.
const (
	Healthy State = "healthy"
	// Settled is not ready by design, and is not waited for.
	Settled     State = "settled"
	Progressing State = "progressing"
	// Failed cannot recover by itself.
	Failed State = "failed"
	Absent State = "absent"
	// Unknown could not be read.
	Unknown State = "unknown"
)

// IsReady reports whether there is nothing left to wait for.
func (s State) IsReady() bool { return s == Healthy || s == Settled }

// Report is the state of one object.
type Report struct {
	ID    kube.ID
	State State
	// Message says why it is not Healthy. It is one line, with credentials masked.
	Message string
}

func (r Report) String() string { return r.ID.String() + ": " + r.Message }

// Checker looks at one cluster. It is safe for concurrent use.
type Checker struct {
	conn  *conn.Conn
	clock *clock
	mask  func(string) string
}

// New returns a Checker, and asks the server nothing.
func New(c *conn.Conn) *Checker {
	return &Checker{conn: c, clock: &clock{}, mask: func(text string) string { return text }}
}

// Masking returns a Checker whose progress and Troubles pass what the cluster has said through mask.
func (c *Checker) Masking(mask func(string) string) *Checker {
	return &Checker{conn: c.conn, clock: c.clock, mask: mask}
}

func (c *Checker) maskedReport(f finding) Report {
	report := f.report()
	report.Message = c.mask(report.Message)
	return report
}

// Look returns a report for each object, in their order. One that is ready costs one request.
func (c *Checker) Look(ctx context.Context, ids []kube.ID) []Report {
	return reportsOf(inspector{Checker: c}.inspectAll(ctx, ids))
}

// LookAt is Look for objects that the caller has just read. One that is ready costs no request.
func (c *Checker) LookAt(ctx context.Context, objects []*unstructured.Unstructured) []Report {
	findings := make([]finding, len(objects))
	parallel.Each(len(objects), maxRequestsAtOnce, func(i int) {
		live := objects[i]
		kind := live.GroupVersionKind()
		id := kube.ID{Group: kind.Group, Kind: kind.Kind, Namespace: live.GetNamespace(), Name: live.GetName()}
		findings[i] = inspector{Checker: c}.judge(ctx, id, live)
	})
	return reportsOf(findings)
}

func reportsOf(findings []finding) []Report {
	reports := make([]Report, len(findings))
	for i, f := range findings {
		reports[i] = f.report()
	}
	return reports
}

// forDisplay makes what a cluster has said fit for one line of output.
func forDisplay(text string) string {
	line := []rune(diag.Mask(strings.TrimRight(text, " \r\n")))
	if len(line) > maxLineLength {
		line = append(line[:maxLineLength], '…')
	}
	for i, r := range line {
		if unicode.IsControl(r) {
			line[i] = ' '
		}
	}
	return string(line)
}
