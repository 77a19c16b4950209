package plan

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

// Mirrors rewrite addresses by their start. The longest FROM that ends at a boundary wins.
type Mirrors struct{ rules []mirror }

type mirror struct {
	from, to string
	pos      diag.Pos
	used     bool
}

// ParseMirrors reads the FROM=TO arguments of a flag.
func ParseMirrors(flag string, arguments []string, d *diag.List) *Mirrors {
	m := &Mirrors{}
	for _, argument := range arguments {
		from, to, _ := strings.Cut(argument, "=")
		rule := mirror{from: strings.TrimRight(from, "/"), to: strings.TrimRight(to, "/"), pos: diag.At("--" + flag + " " + argument)}
		switch {
		case strings.Contains(argument, "@"):
			d.Errorf(diag.At("--"+flag), "a mirror cannot hold credentials, which would be written into the bundle").
				WithHint("use `helm repo add --username` or `helm registry login`")
		case strings.Contains(argument, "?"): // it is not quoted, since it may hold a token
			d.Errorf(diag.At("--"+flag), "a mirror cannot have a query, since the rest of each address is added to it").WithHint("remove the ? and what follows it")
		case rule.from == "" || rule.to == "" || strings.ContainsAny(argument, " \t\n"):
			d.Errorf(rule.pos, "--%s needs FROM=TO", flag)
		case slices.ContainsFunc(m.rules, func(other mirror) bool { return other.from == rule.from }):
			d.Errorf(rule.pos, "%s already has a mirror", rule.from).WithHint("keep one of the two")
		default:
			m.rules = append(m.rules, rule)
		}
	}
	slices.SortStableFunc(m.rules, func(a, b mirror) int { return cmp.Compare(len(b.from), len(a.from)) })
	return m
}

// ParseChartMirrors is ParseMirrors for chart repositories.
func ParseChartMirrors(arguments []string, d *diag.List) *Mirrors {
	m := ParseMirrors("chart-mirror", arguments, d)
	for _, rule := range m.rules {
		for _, address := range []string{rule.from, rule.to} {
			if u, err := url.Parse(address); err != nil || u.Host == "" || !slices.Contains([]string{"https", "http", "oci"}, u.Scheme) {
				d.Errorf(rule.pos, "%q is not a chart repository", address).WithHint("start it with https:// or oci://")
			}
		}
	}
	return m
}

// Rewrite returns the address at its mirror, or unchanged if it has none.
func (m *Mirrors) Rewrite(address string) string {
	for i, rule := range m.rules {
		if rest, ok := strings.CutPrefix(address, rule.from); ok && (rest == "" || rest[0] == '/') {
			m.rules[i].used = true
			return rule.to + rest
		}
	}
	return address
}

// WarnUnused reports each mirror that has rewritten nothing. what names the kind of address.
func (m *Mirrors) WarnUnused(what string, d *diag.List) {
	for _, rule := range m.rules {
		if !rule.used {
			d.Warnf(rule.pos, "no %s starts with %s", what, rule.from).WithHint("FROM must end at a slash or at the end of the address")
		}
	}
}
