package diff

import (
	"fmt"
	"slices"
	"strings"
)

// leastSection is the room below which a section says too little to be worth showing.
const leastSection = 1_000

// withoutFields is what the shorter form of a section leaves out.
const withoutFields = "the changed fields of some objects and files"

// section is a folded part of a comment.
type section struct {
	// heading is HTML.
	heading string
	// forms are its texts, the fullest first.
	forms []form
}

type form struct{ text, leftOut string }

// sections returns one for each release, and one for all else.
func (r *Result) sections() []section {
	var sections []section
	if len(r.Settings)+len(r.Files) > 0 {
		outside := Result{Settings: r.Settings, Files: r.Files}
		sections = append(sections, section{heading: "The bundle's settings and other files", forms: []form{
			{text: outside.changesText()},
			{text: outside.withoutFields().changesText(), leftOut: withoutFields},
		}})
	}
	brief := r.withoutFields()
	for i, release := range r.Releases {
		namespace := singleLine("namespace "+release.Namespace) + "\n"
		sections = append(sections, section{
			heading: htmlCode(clip(release.Name, maxName)) + ": " + release.Change,
			forms: []form{
				{text: namespace + release.details("")},
				{text: namespace + brief.Releases[i].details(""), leftOut: withoutFields},
			},
		})
	}
	return sections
}

// withoutFields returns the result with only the names of its objects and files.
func (r *Result) withoutFields() *Result {
	brief := &Result{Settings: r.Settings, Releases: slices.Clone(r.Releases), Files: slices.Clone(r.Files)}
	for i, release := range brief.Releases {
		objects := slices.Clone(release.Objects)
		for j := range objects {
			objects[j].Fields = nil
		}
		brief.Releases[i].Objects = objects
	}
	for i := range brief.Files {
		brief.Files[i].Fields = nil
	}
	return brief
}

// groupSections returns one section for all the clusters that change alike.
func (c *comment) groupSections() []section {
	entries := make([]entry, len(c.clusters))
	for i, cluster := range c.clusters {
		texts := []string{cluster.text(cluster.Result), cluster.text(cluster.Result.withoutFields())}
		entries[i] = entry{cluster: i, texts: texts}
	}
	var sections []section
	for _, g := range c.vocabulary.group(entries) {
		names := c.namesOf(g.clusters)
		full := g.texts[0]
		s := section{heading: count(len(names), "cluster") + ": " + firstNames(names, fewNames, htmlCode)}
		s.forms = []form{{text: full}}
		if len(names) > fewNames {
			s.forms = []form{
				{text: full + clusterLines(names)},
				{text: full, leftOut: "some names of the clusters in a group"},
			}
		}
		s.forms = append(s.forms, form{text: g.texts[1], leftOut: withoutFields})
		sections = append(sections, s)
	}
	return sections
}

func (c Cluster) text(r *Result) string {
	if len(c.Files) == 0 {
		return r.changesText()
	}
	var b strings.Builder
	writeLine(&b, "No release changes, but these files do:")
	for _, name := range c.Files {
		writeLine(&b, "~ file %s", name)
	}
	return b.String()
}

func clusterLines(names []string) string {
	const namesPerLine = 6
	var b strings.Builder
	writeLine(&b, "clusters:")
	for line := range slices.Chunk(names, namesPerLine) {
		writeLine(&b, "    %s", strings.Join(line, ", "))
	}
	return b.String()
}

// details returns the first sections that there is room for. They share it evenly, and what a short one
// does not need goes to the longer ones, so one huge release shortens no other.
func (c *comment) details(room int) string {
	const heading = "\n**Details**\n"
	room -= len(heading)
	texts := c.firstSections(room)
	if len(texts) == 0 {
		return ""
	}
	shortestFirst := make([]int, len(texts))
	for i := range shortestFirst {
		shortestFirst[i] = i
	}
	slices.SortStableFunc(shortestFirst, func(a, b int) int { return len(texts[a]) - len(texts[b]) })
	for done, i := range shortestFirst {
		texts[i] = c.fit(c.sections[i], room/(len(texts)-done))
		room -= len(texts[i])
	}
	return heading + strings.Join(texts, "")
}

// firstSections returns the full texts of as many sections as can each have a useful share of the room.
func (c *comment) firstSections(room int) []string {
	var texts []string
	for i, s := range c.sections {
		text := folded(s.heading, s.forms[0].text)
		room -= min(len(text), len(s.heading)+leastSection)
		if room < 0 {
			c.leaveOut(fmt.Sprintf("%d of the %d sections of details", len(c.sections)-i, len(c.sections)))
			break
		}
		texts = append(texts, text)
	}
	return texts
}

// fit returns the fullest form of a section that fits, or else the first lines of its shortest.
func (c *comment) fit(s section, room int) string {
	for _, f := range s.forms {
		c.leaveOut(f.leftOut)
		if text := folded(s.heading, f.text); len(text) <= room {
			return text
		}
	}
	c.leaveOut("the ends of long sections")
	shortest := s.forms[len(s.forms)-1].text
	// What the fence and the heading take is known only afterwards.
	for lines := room; lines > 0; lines = lines * 9 / 10 {
		if text := folded(s.heading, firstLines(shortest, lines)); len(text) <= room {
			return text
		}
	}
	return ""
}
