//go:build ruleguard

// Package lintrules holds the project's own rules for golangci-lint: one action a statement.
package lintrules

import "github.com/quasilyte/go-ruleguard/dsl"

// Each pattern stands three times: without an else, with one, and with an else if.
func ifHeader(m dsl.Matcher) {
	m.Match(
		`if $init; $_ { $*_ }`,
		`if $init; $_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ }`,
	).
		Where(!m["init"].Text.Matches(`^[\w, ]+ := `)).
		Report("an if header declares what its condition tests; give this statement a line of its own")

	m.Match(
		`if $x := $_; $test { $*_ }`,
		`if $x := $_; $test { $*_ } else { $*_ }`,
		`if $x := $_; $test { $*_ } else if $*_ { $*_ }`,
	).
		Where(!m["test"].Contains(`$x`)).
		Report("the condition does not test $x; declare it on a line of its own")

	m.Match(
		`if $x, $y := $_; $test { $*_ }`,
		`if $x, $y := $_; $test { $*_ } else { $*_ }`,
		`if $x, $y := $_; $test { $*_ } else if $*_ { $*_ }`,
	).
		Where(!m["test"].Contains(`$x`) && !m["test"].Contains(`$y`)).
		Report("the condition tests neither $x nor $y; declare them on a line of their own")
}

func switchHeader(m dsl.Matcher) {
	m.Match(`switch $_; { $*_ }`, `switch $_; $_ { $*_ }`).
		Report("give the statement in the switch header a line of its own")
}

func parallelAssignment(m dsl.Matcher) {
	m.Match(`$_, $*_ := $_, $_, $*_`).
		Report("declare one thing a statement")

	m.Match(`$a, $b, $*_ = $c, $d, $*_`).
		Where(m["a"].Text != m["d"].Text || m["b"].Text != m["c"].Text).
		Report("assign one thing a statement, unless it is a swap")
}

func errorsAsControlFlow(m dsl.Matcher) {
	m.Match(`cmp.Or($first, $*_)`).
		Where(m["first"].Type.Is("error")).
		Report("cmp.Or runs all its arguments; test each error with an if")
}
