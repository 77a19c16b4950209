package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// sharedDanger is a danger with all the clusters that it hits.
type sharedDanger struct {
	Danger
	places   []string
	clusters []int
	// rank is its number among those of its kind.
	rank int
}

// kind is what dangers have in common that are told by example when there is no room for each.
type kind struct{ effect, code string }

func (d sharedDanger) kind() kind { return kind{effect: d.Effect, code: d.Code} }

// name tells a danger from the others of its kind.
func (d sharedDanger) name() string {
	return cmp.Or(strings.TrimSuffix(about(d.Release, d.Subject), ": "), d.Message)
}

// dangerStage is how much is said of the dangers. It limits each kind apart, so that thousands of one kind
// do not push out the only one of another.
type dangerStage struct {
	// clusters is how many are named for a danger, and width how many bytes a text may have.
	clusters, width int
	// Of each kind, the first are advised, with their place and way through. The first told have their
	// message, and the next named have their release and object. Any others are counted.
	advised, told, named int
	leftOut              []string
}

// dangerStages returns the stages, each shorter than the one before.
func dangerStages() []dangerStage {
	const (
		width    = 500
		examples = 3
		// More names than this never fit.
		mostNamed = 8192
	)
	stage := dangerStage{clusters: unlimited, width: unlimited, advised: unlimited, told: unlimited}
	stages := []dangerStage{stage}
	next := func(leftOut string) {
		stage.leftOut = append(slices.Clip(stage.leftOut), leftOut)
		stages = append(stages, stage)
	}
	stage.clusters = someNames
	next("")
	stage.clusters = fewNames
	stage.width = width
	next("")
	stage.advised = examples
	next("the place and the way through of all but the first dangers of each kind")
	stage.told = examples
	stage.named = unlimited
	next("their messages")
	for stage.named = mostNamed; stage.named > 0; stage.named = stage.named * 3 / 4 {
		next("")
	}
	stage.told = 0
	next("the examples")
	return stages
}

// dangers returns the dangers at the first stage that fits. At every stage each is told, named or counted.
func (c *comment) dangers(room int) string {
	dangers := c.sharedDangers()
	if len(dangers) == 0 {
		return ""
	}
	heading := dangerHeading(dangers)
	for _, stage := range dangerStages() {
		w := dangerWriter{comment: c, stage: stage}
		w.WriteString(heading)
		for _, effect := range effects() {
			w.writeEffect(effect, dangers)
		}
		if w.Len() <= room {
			for _, what := range slices.Concat(w.shortened, stage.leftOut) {
				c.leaveOut(what)
			}
			return w.String()
		}
	}
	c.leaveOut("all about the dangers but their numbers")
	return heading
}

// effects are in the order of the comment. Lost data is the one that cannot be taken back.
func effects() []string { return []string{LosesData, Fails, Harms} }

func consequence(effect string) string {
	return cmp.Or(effectWords(effect), "the upgrade does other harm")
}

func dangerHeading(dangers []sharedDanger) string {
	counts := map[string]int{}
	for _, d := range dangers {
		counts[d.Effect]++
	}
	heading := fmt.Sprintf("\n**Dangerous: %d**", len(dangers))
	if len(counts) > 1 {
		heading += fmt.Sprintf(" (data loss: %d, failure: %d, other harm: %d)",
			counts[LosesData], counts[Fails], counts[Harms])
	}
	return heading + "\n"
}

// sharedDangers returns each danger once. Its place is no part of it, since each cluster has its own files.
func (c *comment) sharedDangers() []sharedDanger {
	var entries []entry
	var all []Danger
	for i, cluster := range c.clusters {
		for _, d := range cluster.Result.DangerDetails {
			entries = append(entries, newEntry(i, d.Effect, d.Code, d.Release, d.Subject, d.Message, d.Hint))
			all = append(all, d)
		}
	}
	var dangers []sharedDanger
	ranks := map[kind]int{}
	for _, g := range c.vocabulary.group(entries) {
		d := sharedDanger{Danger: all[g.entries[0]], clusters: g.clusters}
		d.Release = g.texts[2]
		d.Subject = g.texts[3]
		d.Message = g.texts[4]
		d.Hint = g.texts[5]
		var places []entry
		for _, i := range g.entries {
			if all[i].Place != "" {
				places = append(places, newEntry(entries[i].cluster, all[i].Place))
			}
		}
		for _, place := range c.vocabulary.group(places) {
			d.places = append(d.places, place.texts[0])
		}
		d.rank = ranks[d.kind()]
		ranks[d.kind()]++
		dangers = append(dangers, d)
	}
	return dangers
}

// dangerWriter writes the dangers at one stage.
type dangerWriter struct {
	strings.Builder
	comment *comment
	stage   dangerStage
	// shortened names what the stage's limits have in fact cut.
	shortened []string
}

func (w *dangerWriter) writeEffect(effect string, dangers []sharedDanger) {
	var told, others []sharedDanger
	for _, d := range dangers {
		switch {
		case d.Effect != effect:
		case d.rank < w.stage.told:
			told = append(told, d)
		default:
			others = append(others, d)
		}
	}
	for _, same := range partition(told, func(d sharedDanger) string { return fmt.Sprint(d.clusters) }) {
		fmt.Fprintf(w, "\nHere **%s**%s:\n\n", consequence(effect), w.where(same[0].clusters))
		for _, d := range same {
			w.tell(d)
		}
	}
	for _, same := range partition(others, sharedDanger.kind) {
		w.name(same)
	}
}

func (w *dangerWriter) tell(d sharedDanger) {
	fmt.Fprintf(w, "- %s\n", w.code(about(d.Release, d.Subject)+d.Message))
	if d.rank >= w.stage.advised {
		return
	}
	if len(d.places) > 0 {
		fmt.Fprintf(w, "  - At %s\n", firstNames(d.places, fewNames, code))
	}
	if d.Hint != "" {
		fmt.Fprintf(w, "  - Way through: %s\n", w.code(d.Hint))
	}
}

// name writes one paragraph for the dangers of a kind that are not told.
func (w *dangerWriter) name(dangers []sharedDanger) {
	var names []string
	var clusters []int
	for _, d := range dangers {
		names = append(names, d.name())
		clusters = append(clusters, d.clusters...)
	}
	slices.Sort(clusters)
	first := dangers[0]
	fmt.Fprintf(w, "\nWith %d more of the kind %s, **%s**%s",
		len(dangers), code(cmp.Or(first.Code, "other")), consequence(first.Effect), w.where(slices.Compact(clusters)))
	if w.stage.named > 0 {
		w.WriteString(": " + firstNames(names, w.stage.named, code))
	}
	w.WriteString(".\n")
	if len(names) > w.stage.named {
		w.shortened = append(w.shortened, "**the names of the dangers that are only counted**")
	}
}

// where names the clusters that a danger hits.
func (w *dangerWriter) where(clusters []int) string {
	if !w.comment.isFleet() {
		return ""
	}
	if len(clusters) > w.stage.clusters {
		w.shortened = append(w.shortened, "some names of the clusters that a danger hits")
	}
	names := firstNames(w.comment.namesOf(clusters), w.stage.clusters, code)
	return fmt.Sprintf(", in %s (%s)", count(len(clusters), "cluster"), names)
}

func (w *dangerWriter) code(text string) string {
	if len(text) > w.stage.width {
		w.shortened = append(w.shortened, "the ends of long texts")
	}
	return code(clip(text, w.stage.width))
}

// partition returns the items by their keys, in the order in which those first appear.
func partition[T any, K comparable](items []T, keyOf func(T) K) [][]T {
	var parts [][]T
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, known := index[key]; !known {
			index[key] = len(parts)
			parts = append(parts, nil)
		}
		parts[index[key]] = append(parts[index[key]], item)
	}
	return parts
}
