package health

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/live/conn"
)

// The bounds of an explanation.
const (
	// explainTimeout is short, since a request for a log hangs while the node is unreachable.
	explainTimeout = 3 * time.Second
	maxEvents      = 6
	maxLogLines    = 20
	maxLogBytes    = 256 << 10
	maxOthersShown = 5
)

// Trouble is an object that has failed, or was not ready in time.
type Trouble struct {
	Report
	// Events are the latest warnings about the object and the Pod at fault.
	Events []string
	// Logs are the last lines of the container that LogSource names.
	Logs      []string
	LogSource string
	// Others are the objects that were not ready either.
	Others []Report

	cause error
}

// Error names the object and the reason, in one line.
func (t *Trouble) Error() string {
	if errors.Is(t.cause, context.DeadlineExceeded) {
		return "timed out waiting for " + t.String()
	}
	return t.String()
}

// Unwrap returns context.DeadlineExceeded after a timeout, and the server's error for an Unknown object.
func (t *Trouble) Unwrap() error { return t.cause }

// Details returns the lines that explain the error: events, the log, and the other objects.
func (t *Trouble) Details() []string {
	var lines []string
	for _, event := range t.Events {
		lines = append(lines, "event: "+event)
	}
	if len(t.Logs) > 0 {
		lines = append(lines, "the log of "+t.LogSource+" ends with:")
	}
	for _, line := range t.Logs {
		lines = append(lines, "| "+line)
	}
	for i, other := range t.Others {
		if i == maxOthersShown {
			return append(lines, fmt.Sprintf("and %d more", len(t.Others)-i))
		}
		lines = append(lines, "not ready either: "+other.String())
	}
	return lines
}

// Fail is conn.Fail, with the Details of a Trouble as notes.
func Fail(d *diag.List, pos diag.Pos, what string, err error) *diag.Diagnostic {
	e := conn.Fail(d, pos, what, err)
	if trouble, ok := errors.AsType[*Trouble](err); ok {
		for _, line := range trouble.Details() {
			e.WithNote(diag.Pos{}, "%s", line)
		}
	}
	return e
}

// explain gathers the events and the log for a finding, also when the context has ended.
func (c *Checker) explain(ctx context.Context, f finding, cause error) *Trouble {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), explainTimeout)
	defer cancel()
	trouble := &Trouble{Report: c.maskedReport(f), cause: cause}
	for _, o := range f.involved() {
		for _, event := range c.events(ctx, o, "type", corev1.EventTypeWarning) {
			trouble.addEvent(event, c.mask)
		}
	}
	trouble.Events = trouble.Events[max(len(trouble.Events)-maxEvents, 0):]
	if f.pod != nil {
		trouble.LogSource, trouble.Logs = c.lastLogLines(ctx, *f.pod)
	}
	return trouble
}

// involved returns the objects whose events may explain a finding.
func (f finding) involved() []metav1.Object {
	var objects []metav1.Object
	if f.live != nil {
		objects = append(objects, f.live)
	}
	if f.replicaSet != nil {
		objects = append(objects, f.replicaSet)
	}
	if f.pod != nil && kindOf(f.id) != kindPod {
		objects = append(objects, f.pod.Pod)
	}
	return objects
}

func (t *Trouble) addEvent(event corev1.Event, mask func(string) string) {
	message := event.Message
	if event.Reason == "FailedCreate" { // each attempt is an event of its own
		message = refusalReason(message)
	}
	about := event.InvolvedObject
	line := forDisplay(fmt.Sprintf("%s/%s: %s: %s", about.Kind, about.Name, event.Reason, mask(message)))
	if !slices.Contains(t.Events, line) {
		t.Events = append(t.Events, line)
	}
}

// lastLogLines returns nothing if there is no log, or it is not to be had.
func (c *Checker) lastLogLines(ctx context.Context, problem podProblem) (source string, lines []string) {
	exists, previous := problem.logToShow()
	if !exists {
		return "", nil
	}
	core, err := corev1client.NewForConfig(c.conn.Config)
	if err != nil {
		return "", nil
	}
	options := &corev1.PodLogOptions{
		Container:  problem.container.Name,
		Previous:   previous,
		TailLines:  new(int64(maxLogLines)),
		LimitBytes: new(int64(maxLogBytes)),
	}
	text, err := core.Pods(problem.Namespace).GetLogs(problem.Name, options).DoRaw(ctx)
	if err != nil {
		return "", nil
	}
	for line := range strings.Lines(c.mask(diag.Mask(string(text)))) { // a key may span lines
		lines = append(lines, forDisplay(line))
	}
	source = "container " + options.Container + " of Pod " + problem.Name
	if previous {
		source = "the previous run of " + source
	}
	return source, lines[max(len(lines)-maxLogLines, 0):]
}
