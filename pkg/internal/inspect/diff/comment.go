package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const (
	// maxComment is in bytes. It leaves a workflow room for a marker under GitHub's 65,536 characters.
	maxComment = 64_000
	// footerRoom is enough to name everything that can be left out.
	footerRoom = 1_000
	// fewNames is how many names a heading or a table has, and someNames how many a sentence has.
	fewNames  = 3
	someNames = 20
)

// Cluster is one cluster of a fleet that changes.
type Cluster struct {
	Name   string
	Labels map[string]string
	Result *Result
	// Files are those that change although Result is empty.
	Files []string
}

// Key is equal for clusters with the same changes. A danger's place is no part of it, since each cluster
// has its own files.
func (c Cluster) Key() string {
	result := *c.Result
	result.DangerDetails = slices.Clone(result.DangerDetails)
	for i := range result.DangerDetails {
		result.DangerDetails[i].Place = ""
	}
	return fmt.Sprintf("%s %q", yml.MarshalJSON(result), c.Files)
}

// Fleet is what differs in a fleet.
type Fleet struct {
	Changed                           []Cluster
	Added, Dropped, Unchanged, Failed []string
	// Root is the text of the changes to the fleet's entry points.
	Root string
}

// comment is a pull-request comment before it is fitted to its room.
type comment struct {
	title, summary string
	// command is the one that wrote the comment.
	command string
	// clusters are those that change. A bundle alone is one without a name.
	clusters   []Cluster
	vocabulary vocabulary
	// notices say what has not been compared.
	notices  string
	sections []section
	// leftOut names what there was no room for.
	leftOut []string
}

func newComment(title, command string, clusters []Cluster) *comment {
	return &comment{title: title, command: command, clusters: clusters, vocabulary: newVocabulary(clusters)}
}

// Markdown returns the differences as a pull-request comment.
func (r *Result) Markdown() string {
	c := newComment("Bundle changes", "aicr diff", []Cluster{{Result: r}})
	c.summary = r.summary()
	c.sections = r.sections()
	return c.markdown()
}

// Markdown returns the differences as a pull-request comment that says each thing once.
func (f Fleet) Markdown() string {
	c := newComment("Fleet changes", "aicr fleet diff", f.Changed)
	c.sections = c.groupSections()
	c.summary = fmt.Sprintf("Clusters: %d changed, %d new, %d dropped, %d unchanged.",
		len(f.Changed), len(f.Added), len(f.Dropped), len(f.Unchanged))
	if len(f.Failed) > 0 {
		c.summary += fmt.Sprintf(" **%d could not be compared.**", len(f.Failed))
	}
	if len(f.Changed) > 1 {
		c.summary += fmt.Sprintf(" They change in %s.", count(len(c.sections), "way"))
	}
	c.notices = notice("Clusters that could not be compared", f.Failed) +
		notice("New clusters", f.Added) + notice("Dropped clusters", f.Dropped)
	if f.Root != "" {
		root := section{heading: "The fleet's entry points", forms: []form{{text: f.Root}}}
		c.sections = append(c.sections, root)
	}
	return c.markdown()
}

// markdown gives each part the room that those before it have left, so detail goes first and dangers last.
func (c *comment) markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "### %s\n\n%s\n", c.title, c.summary)
	notices := notice("Dangers may go unseen in these releases, whose objects were not compared", c.notCompared()) +
		c.notices
	room := func() int { return maxComment - footerRoom - b.Len() }

	b.WriteString(c.dangers(room() - len(notices)))
	b.WriteString(c.table(chartTable(), room()-len(notices)))
	b.WriteString(c.table(imageTable(), room()-len(notices)))
	b.WriteString(notices)
	b.WriteString(c.details(room()))
	if len(c.leftOut) > 0 {
		fmt.Fprintf(&b, "\n**Left out to fit a comment:** %s. `%s -t json` gives everything.\n",
			strings.Join(c.leftOut, "; "), c.command)
	}
	return b.String()
}

func (c *comment) leaveOut(what string) {
	if what != "" && !slices.Contains(c.leftOut, what) {
		c.leftOut = append(c.leftOut, what)
	}
}

func (c *comment) isFleet() bool { return len(c.clusters) > 0 && c.clusters[0].Name != "" }

func (c *comment) namesOf(clusters []int) []string {
	names := make([]string, len(clusters))
	for i, cluster := range clusters {
		names[i] = c.clusters[cluster].Name
	}
	return names
}

func (c *comment) notCompared() []string {
	var names []string
	for _, cluster := range c.clusters {
		for _, release := range cluster.Result.Releases {
			if release.NotCompared != "" {
				names = append(names, release.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func notice(title string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("\n%s: %s.\n", title, firstNames(names, someNames, code))
}
