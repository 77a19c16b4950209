package diff

import (
	"maps"
	"slices"
	"strings"
)

// What stands for a word in which the clusters of a group differ. A label gives <labels.KEY>.
const (
	namePlaceholder     = "<cluster>"
	checksumPlaceholder = "<checksum>"
)

// Neither can be in a text for printing, which has no control characters but line breaks.
const (
	textEnd = "\x00"
	gap     = "\x01"
)

// entry is some texts about one cluster, which is given by its index.
type entry struct {
	cluster int
	texts   []string
}

// newEntry makes one line of each text.
func newEntry(cluster int, texts ...string) entry {
	for i, text := range texts {
		texts[i] = singleLine(text)
	}
	return entry{cluster: cluster, texts: texts}
}

// group is entries that are equal, or differ only in their clusters' own names and labels.
type group struct {
	// texts have a placeholder wherever the entries differ.
	texts []string
	// entries and clusters are indexes, in order and distinct.
	entries, clusters []int
}

// vocabulary has the names and label values of a fleet.
type vocabulary struct {
	// placeholders gives for each cluster and word what may stand for it.
	placeholders []map[string][]string
	words        map[string]bool
	longest      int
}

func newVocabulary(clusters []Cluster) vocabulary {
	v := vocabulary{words: map[string]bool{}}
	for _, c := range clusters {
		own := map[string][]string{c.Name: {namePlaceholder}}
		for _, key := range slices.Sorted(maps.Keys(c.Labels)) {
			own[c.Labels[key]] = append(own[c.Labels[key]], "<labels."+key+">")
		}
		for word := range own {
			v.words[word] = true
			v.longest = max(v.longest, len(word))
		}
		v.placeholders = append(v.placeholders, own)
	}
	return v
}

// pattern is a text with a gap for each word of the vocabulary. The words of all clusters make gaps, so that
// a text does not stand apart for holding one cluster's label by chance.
type pattern struct {
	frame   string
	gaps    []filling
	entries []int
}

// filling is what the entries of a pattern have in one gap.
type filling struct {
	// word is empty if they differ.
	word string
	// placeholders are those that hold for every entry.
	placeholders []string
}

// group returns the entries in groups, the one with most clusters first.
func (v vocabulary) group(entries []entry) []group {
	var patterns []*pattern
	byFrame := map[string][]*pattern{}
	for _, p := range v.distinct(entries) {
		candidates := byFrame[p.frame]
		if i := slices.IndexFunc(candidates, p.isLike); i >= 0 {
			candidates[i].absorb(p)
			continue
		}
		byFrame[p.frame] = append(candidates, p)
		patterns = append(patterns, p)
	}
	groups := make([]group, len(patterns))
	for i, p := range patterns {
		groups[i] = p.group(entries)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return len(b.clusters) - len(a.clusters) })
	return groups
}

// distinct returns one pattern for all equal entries, which must never be parted.
func (v vocabulary) distinct(entries []entry) []*pattern {
	var patterns []*pattern
	byText := map[string]*pattern{}
	for i, e := range entries {
		text := strings.Join(e.texts, textEnd)
		p := byText[text]
		if p == nil {
			p = v.patternOf(text, e.cluster)
			byText[text] = p
			patterns = append(patterns, p)
		}
		for j, f := range p.gaps {
			p.gaps[j].placeholders = common(f.placeholders, v.placeholdersOf(f.word, e.cluster))
		}
		p.entries = append(p.entries, i)
	}
	return patterns
}

func (v vocabulary) patternOf(text string, cluster int) *pattern {
	p := &pattern{}
	var frame strings.Builder
	for i := 0; i < len(text); {
		word := v.wordAt(text, i)
		if word == "" {
			frame.WriteByte(text[i])
			i++
			continue
		}
		frame.WriteString(gap)
		p.gaps = append(p.gaps, filling{word: word, placeholders: v.placeholdersOf(word, cluster)})
		i += len(word)
	}
	p.frame = frame.String()
	return p
}

func (v vocabulary) placeholdersOf(word string, cluster int) []string {
	if isChecksum(word) {
		return []string{checksumPlaceholder}
	}
	return v.placeholders[cluster][word]
}

// checksumLength is that of a SHA-256 in hexadecimal, and more than a name or a label may have.
const checksumLength = 64

func isChecksum(word string) bool {
	return len(word) == checksumLength && strings.Trim(word, "0123456789abcdef") == ""
}

// wordAt returns the longest word of the vocabulary that starts at an offset and stands alone, or "".
// A checksum annotation counts too, since it changes with any name in the file that it sums.
func (v vocabulary) wordAt(text string, start int) string {
	if isAlphanumericAt(text, start-1) || !isAlphanumericAt(text, start) {
		return ""
	}
	if end := start + checksumLength; end <= len(text) && isChecksumAnnotation(text, start, end) {
		return text[start:end]
	}
	for end := min(start+v.longest, len(text)); end > start; end-- {
		if !isAlphanumericAt(text, end) && v.words[text[start:end]] {
			return text[start:end]
		}
	}
	return ""
}

// isChecksumAnnotation goes by the line, so that the digest of an image or a chart is never passed over.
func isChecksumAnnotation(text string, start, end int) bool {
	if isAlphanumericAt(text, end) || !isChecksum(text[start:end]) {
		return false
	}
	line := text[strings.LastIndexByte(text[:start], '\n')+1 : start]
	return strings.Contains(line, "annotations") && strings.Contains(line, "checksum")
}

func isAlphanumericAt(text string, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	c := text[i]
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// isLike reports whether two patterns of one frame have in each gap the same word, or each its own.
func (p *pattern) isLike(other *pattern) bool {
	return slices.EqualFunc(p.gaps, other.gaps, func(a, b filling) bool {
		return a.word == b.word || len(common(a.placeholders, b.placeholders)) > 0
	})
}

func (p *pattern) absorb(other *pattern) {
	for i, f := range other.gaps {
		p.gaps[i].placeholders = common(p.gaps[i].placeholders, f.placeholders)
		if p.gaps[i].word != f.word {
			p.gaps[i].word = ""
		}
	}
	p.entries = append(p.entries, other.entries...)
}

func (p *pattern) group(entries []entry) group {
	var text strings.Builder
	between := strings.Split(p.frame, gap)
	for i, f := range p.gaps {
		text.WriteString(between[i] + f.word)
		if f.word == "" {
			text.WriteString(f.placeholders[0])
		}
	}
	text.WriteString(between[len(p.gaps)])

	g := group{texts: strings.Split(text.String(), textEnd), entries: slices.Sorted(slices.Values(p.entries))}
	for _, i := range g.entries {
		g.clusters = append(g.clusters, entries[i].cluster)
	}
	slices.Sort(g.clusters)
	g.clusters = slices.Compact(g.clusters)
	return g
}

// common returns the texts of a that b has too.
func common(a, b []string) []string {
	if slices.Equal(a, b) {
		return a
	}
	return slices.DeleteFunc(slices.Clone(a), func(text string) bool { return !slices.Contains(b, text) })
}
