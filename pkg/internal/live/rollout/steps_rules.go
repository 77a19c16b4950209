package rollout

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

func splitNames(lists []string) []string {
	var names []string
	for _, list := range lists {
		names = append(names, strings.Split(list, ",")...)
	}
	return names
}

// chooseSteps returns the places in the plan of the releases that --only and --skip leave.
func chooseSteps(p plan.Plan, only, skip []string, d *diag.List) []int {
	wanted := stepsNamed(p, "--only", only, d)
	unwanted := stepsNamed(p, "--skip", skip, d)
	chosen := slices.DeleteFunc(upTo(len(p.Releases)), func(i int) bool {
		return len(only) > 0 && !wanted[i] || unwanted[i]
	})
	if len(chosen) == 0 && len(p.Releases) > 0 && !d.HasErrors() {
		d.Errorf(diag.Pos{}, "--only and --skip leave no step to run").WithClass(diag.Usage)
	}
	return chosen
}

// stepsNamed takes a step's folder, number, release or component for its name, as deploy.sh does.
func stepsNamed(p plan.Plan, flag string, lists []string, d *diag.List) map[int]bool {
	named := map[int]bool{}
	for _, name := range splitNames(lists) {
		var choices []string
		isKnown := false
		for i, r := range p.Releases {
			number, _, _ := strings.Cut(r.Folder, "-")
			names := []string{r.Folder, r.Folder + "/", number, strconv.Itoa(i + 1), r.Name, r.Component}
			if name != "" && slices.Contains(names, name) {
				named[i] = true
				isKnown = true
			}
			choices = append(choices, r.Name)
		}
		if !isKnown {
			d.Errorf(diag.At(flag), "there is no step %q", name).WithClass(diag.Usage).WithChoices(name, choices)
		}
	}
	return named
}

// namespacesOf returns the namespace of a release and those that it declares.
func namespacesOf(r plan.Release) []string {
	if slices.Contains(r.Declares, r.Namespace) {
		return r.Declares
	}
	return append([]string{r.Namespace}, r.Declares...)
}

// installOrder returns for each release the earlier ones that must be ready first: those that it needs,
// also by way of one that is left out, and those that deploy.sh's order alone provides for.
func installOrder(p plan.Plan, states []releases.State) [][]int {
	places := map[string]int{}
	for i, state := range states {
		places[state.Name] = i
	}
	// reached holds for each release of the plan the chosen ones that stand for it.
	reached := map[string][]int{}
	after := make([][]int, len(states))
	for _, r := range p.Releases {
		var needed []int
		for _, name := range r.Needs {
			needed = append(needed, reached[name]...)
		}
		slices.Sort(needed)
		reached[r.Name] = slices.Compact(needed)
		i, isChosen := places[r.Name]
		if !isChosen {
			continue
		}
		after[i] = reached[r.Name]
		reached[r.Name] = []int{i}
		for j, earlier := range states[:i] {
			if providesFor(earlier.Release, states[i]) {
				after[i] = append(after[i], j)
			}
		}
	}
	return after
}

// providesFor reports whether a release may make a namespace or a Secret that a later one uses.
func providesFor(earlier plan.Release, later releases.State) bool {
	isDeclared := func(name string) bool { return slices.Contains(earlier.Declares, name) }
	isMade := func(source plan.ValueSource) bool { return source.MadeBy == earlier.Name }
	return lacksSecret(later) ||
		slices.ContainsFunc(namespacesOf(later.Release), isDeclared) ||
		slices.ContainsFunc(later.Release.ValuesFrom(), isMade)
}

// lacksSecret reports whether a release reads a Secret that an earlier step may yet make.
func lacksSecret(state releases.State) bool {
	return slices.ContainsFunc(state.Unread, func(u releases.Unread) bool { return u.NotYet })
}

// actionFor returns what a sync does to a release that it may touch.
func actionFor(state releases.State) string {
	switch state.Phase {
	case releases.InSync:
		return Unchanged
	case releases.Missing:
		return Installed
	case releases.Drifted:
		return Repaired
	}
	return Upgraded
}

// hooksOf names the hooks of a revision that run at any of the events.
func hooksOf(r *releases.Revision, events ...string) []string {
	var names []string
	for _, hook := range r.Hooks() {
		if slices.ContainsFunc(hook.Hooks(), func(event string) bool { return slices.Contains(events, event) }) {
			names = append(names, hook.Kind()+" "+hook.Name())
		}
	}
	return names
}

// abridge lists the first few names.
func abridge(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// seconds writes a timeout as the scripts take it.
func seconds(d time.Duration) string { return fmt.Sprintf("%ds", (d+time.Second-1)/time.Second) }
