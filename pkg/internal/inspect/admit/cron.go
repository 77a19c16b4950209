package admit

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

func (j *judge) schedule(p *place) {
	switch {
	case !j.require(p):
	case strings.Contains(p.Str(), "TZ"):
		j.fail(p, "cannot name a time zone").Hint = "use spec.timeZone"
	case !isSchedule(p.Str()):
		j.fail(p, "is %q, which is not a cron schedule", p.Str()).Hint = "give minute, hour, day, month and weekday, as in \"0 3 * * 1\""
	}
}

func isSchedule(s string) bool {
	if every, found := strings.CutPrefix(s, "@every "); found {
		_, err := time.ParseDuration(every)
		return err == nil
	}
	if slices.Contains([]string{"@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"}, s) {
		return true
	}
	fields := []cronField{
		{0, 59, ""}, {0, 23, ""}, {1, 31, ""},
		{1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"}, {0, 6, "sun mon tue wed thu fri sat"},
	}
	return slices.EqualFunc(fields, strings.Fields(s), cronField.accepts)
}

type cronField struct {
	low, high int
	names     string
}

func (f cronField) accepts(list string) bool {
	for _, term := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) {
		span, step, stepped := strings.Cut(term, "/")
		if n, err := strconv.Atoi(step); stepped && (err != nil || n < 1) {
			return false
		}
		from, to, ranged := strings.Cut(span, "-")
		if !ranged {
			to = from
		}
		if from != "*" && from != "?" && (f.value(from) < f.low || f.value(from) > f.value(to) || f.value(to) > f.high) {
			return false
		}
	}
	return true
}

// value returns -1 for what is neither a name nor a number.
func (f cronField) value(word string) int {
	if i := slices.Index(strings.Fields(f.names), strings.ToLower(word)); i >= 0 {
		return f.low + i
	}
	if n, err := strconv.Atoi(word); err == nil {
		return n
	}
	return -1
}
