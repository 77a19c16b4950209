package rollout

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// permanentErrors are those that another attempt cannot cure, as in lib/steps.sh.
const permanentErrors = `is immutable|is invalid|invalid ownership metadata|violates PodSecurity|is in progress` +
	`|not declared in schema|meet the specifications|chart requires kubeVersion|Too long` +
	`|Apply failed with|duplicate entries for key|parse error|execution error|error calling` +
	`|nil pointer|failed to parse|cannot unmarshal|expected (numeric|string|list|map)` +
	`|not found in .* repository|no chart (name|version) found|: not found$|401 Unauthorized` +
	`|403 Forbidden|404 Not Found|cannot .* resource .* in API group|unknown flag` +
	`|updates to statefulset spec|namespaces ".*" (not found|already exists)|post render`

// verdicts are the errors in which Helm or the server has judged what was sent, and will do so again.
const verdicts = `(job|pod) .*failed|status: Failed|denied (the )?request|exceeded quota`

// refusedStatus is that of a script which knows that another attempt is of no use.
const refusedStatus = 2

// matches compiles at each call, since only failures come here and every command pays for a global.
func matches(pattern, text string) bool {
	return regexp.MustCompile("(?m)" + pattern).MatchString(text)
}

// isTimeout reports whether Helm has waited in vain. A request that got no answer is another matter.
func isTimeout(message string) bool {
	return matches(`timed out waiting for|context deadline exceeded`, message) &&
		!matches(`failed calling webhook|Client\.Timeout`, message)
}

// isWorthRetrying reports whether a failed install may go differently by itself.
func isWorthRetrying(err error) bool {
	failure, isScript := errors.AsType[*scriptError](err)
	if !isScript || failure.status == refusedStatus {
		return false
	}
	return !isTimeout(failure.Error()) && !matches(permanentErrors+"|"+verdicts, failure.Error())
}

// retryPause is deploy.sh's.
func retryPause(attempt int) time.Duration {
	return time.Duration(min(5*attempt*attempt, 120)) * time.Second
}

// mayNeedEarlierStep reports whether an install may have failed only because it ran ahead of a step
// that deploy.sh would have run first.
func mayNeedEarlierStep(err error) bool {
	failure, isScript := errors.AsType[*scriptError](err)
	const tooEarly = `invalid ownership metadata|namespaces ".*" not found|no matches for kind`
	return isScript && matches(tooEarly, failure.Error())
}

// isChatter reports whether a line of a script is of no use as progress.
func isChatter(line string) bool {
	starts := []string{"Pulled: ", "Digest: ", "level=", "Rollback was a success"}
	for _, start := range starts {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	return strings.HasSuffix(line, " annotated")
}

var logHeader = regexp.MustCompile(`^[IW]\d{4} [\d:.]+ +\d+ \S+\] `)

// withoutLogHeader returns the text of a server's warning, which Helm passes on as a line of its client's log.
func withoutLogHeader(line string) string {
	text := logHeader.ReplaceAllString(line, "")
	if unquoted, err := strconv.Unquote(text); err == nil && text != line {
		return unquoted
	}
	return text
}
