package secret

import "strings"

// outline reads the nesting of YAML or JSON. Unlike a parser it accepts anything, since the files that
// diagnostics quote are often templates, or broken.
type outline struct {
	text    string
	current *entry
	// entries has parents before their children.
	entries []*entry
	scalars []scalar
	// openBrackets counts the flow collections around the current entry, and flowIndent is that of their owner.
	openBrackets, flowIndent int
}

// entry is a document, a key, a list item or a flow collection.
type entry struct {
	parent *entry
	indent int
	key    string
	isItem bool
	// isBracket marks a flow collection, which has the place of its owner.
	isBracket bool
	// value is the entry's first scalar, and previous that of the item before it.
	value, previous string
	// inText is the nearest entry above whose text goes on in deeper lines.
	inText *entry

	children Siblings
	lastItem string
	place    Place
}

type scalar struct {
	Span
	owner *entry
	// value is without quotes and comment.
	value string
}

// inOutline finds the values that are credentials by their Place.
func inOutline(text string) []Span {
	o := outline{text: text, current: &entry{indent: -1}}
	for line := range fields(text, "\r\n") {
		o.readLine(line)
	}
	// Only now are all siblings known: kind may come after data, and name after value.
	for _, e := range o.entries {
		switch {
		case e.isBracket:
			e.place = e.parent.place
		case e.isItem:
			e.place = e.parent.place.Item(e.previous, e.value)
		default:
			e.place = e.parent.place.Key(e.key, e.parent.children)
		}
	}
	var found []Span
	for _, s := range o.scalars {
		if s.owner.place.Hides(s.value) {
			found = append(found, s.Span)
		}
	}
	return found
}

func (o *outline) readLine(line Span) {
	text := o.text[:line.End]
	i := skip(text, line.Start, blanks)
	indent := i - line.Start
	switch {
	case i == len(text):
		return
	case indent == 0 && strings.HasPrefix(text[i:], "---") && !isAt(text, i+3, "-"):
		o.current = &entry{indent: -1}
		o.openBrackets = 0
		o.readBlock(text, skip(text, i+3, blanks), 0)
		return
	case o.openBrackets > 0 && (indent > o.flowIndent || isAt(text, i, "]}")):
		o.readFlow(text, i)
		return
	}
	isAside := hasAnyPrefix(text[i:], "#", "{{") // its indent says nothing
	if !isAside {
		o.leave(indent, isDash(text, i))
	}
	if owner := o.current.textOwner(); owner != nil && indent > owner.indent {
		o.scalars = append(o.scalars, scalar{Span: Span{i, len(text)}, owner: owner, value: text[i:]})
	}
	if !isAside {
		o.readBlock(text, i, indent)
	}
}

// textOwner returns the entry whose text a deeper line would continue, or nil.
func (e *entry) textOwner() *entry {
	if e.value != "" && e.parent != nil {
		return e
	}
	return e.inText
}

// leave closes the entries that a line with this indent is not part of. A list may be level with its key.
func (o *outline) leave(indent int, isItem bool) {
	for e := o.current; e.parent != nil; e = e.parent {
		ownsList := isItem && !e.isItem && e.indent == indent
		if o.openBrackets == 0 && (e.indent < indent || ownsList) {
			return
		}
		if e.isBracket {
			o.openBrackets--
		}
		o.current = e.parent
	}
}

func (o *outline) enter(e *entry) {
	e.parent = o.current
	e.inText = o.current.textOwner()
	if e.isItem {
		e.previous = e.parent.lastItem
		e.parent.lastItem = ""
	}
	o.entries = append(o.entries, e)
	o.current = e
}

func isDash(line string, i int) bool {
	return isAt(line, i, "-") && (i+1 == len(line) || isAt(line, i+1, blanks))
}

// readBlock reads the dashes, the key and the value of a line, from i on.
func (o *outline) readBlock(line string, i, indent int) {
	lineStart := i - indent
	for isDash(line, i) {
		o.enter(&entry{indent: i - lineStart, isItem: true})
		i = skip(line, i+1, blanks)
	}
	if key, next, isKey := cutKey(line, i); isKey {
		o.enter(&entry{indent: i - lineStart, key: key})
		i = next
	}
	afterAnchor := skip(line, until(line, i, blanks), blanks)
	if isAt(line, i, "&") && isAt(line, afterAnchor, "[{") {
		i = afterAnchor
	}
	switch {
	case i == len(line), line[i] == '#' && (i+1 == len(line) || isAt(line, i+1, blanks)):
	case isAt(line, i, "|>") && strings.Trim(line[i+1:], "+-"+digits+blanks) == "":
		o.current.value = line[i:]
	case isAt(line, i, "[{") && !strings.HasPrefix(line[i:], "{{"):
		o.flowIndent = o.current.indent
		o.readFlow(line, i)
	default:
		o.addScalar(Span{i, len(strings.TrimRight(line, blanks))})
	}
}

// cutKey reads the key at i, if there is one, and returns where its value starts.
func cutKey(line string, i int) (key string, next int, isKey bool) {
	end := until(line, i, ":")
	switch {
	case isAt(line, i, quotes):
		end = min(closingQuote(line, i)+1, len(line))
	case isAt(line, i, "[{#"):
		return "", i, false
	}
	colon := skip(line, end, blanks)
	if !isAt(line, colon, ":") || colon+1 < len(line) && !isAt(line, colon+1, blanks) {
		return "", i, false
	}
	return strings.Trim(line[i:end], quotes+blanks), skip(line, colon+1, blanks), true
}

// addScalar gives the current entry a value. A comment counts, since it may be meant as part of a password.
func (o *outline) addScalar(span Span) {
	value, _, _ := strings.Cut(span.Of(o.text), " #")
	if isAt(value, 0, quotes) && closingQuote(o.text, span.Start) == span.End-1 {
		span = Span{span.Start + 1, span.End - 1}
	}
	value = strings.Trim(value, quotes+blanks)
	e := o.current
	o.scalars = append(o.scalars, scalar{Span: span, owner: e, value: value})
	if e.value != "" || e.parent == nil {
		return
	}
	e.value = value
	if e.isItem {
		e.parent.lastItem = value
	} else {
		e.parent.children.add(e.key, value)
	}
}

// readFlow reads a line of flow collections, from i on.
func (o *outline) readFlow(line string, i int) {
	for ; i < len(line); i = skip(line, i, blanks) {
		switch {
		case line[i] == '#' && isAt(line, i-1, spaces):
			return
		case isAt(line, i, "[{") && !strings.HasPrefix(line[i:], "{{"):
			o.enter(&entry{indent: o.flowIndent, isBracket: true})
			o.openBrackets++
			i++
		case isAt(line, i, ",]}") && o.openBrackets > 0:
			o.endFlowEntry(line[i] != ',')
			i++
		case o.openBrackets == 0:
			o.addScalar(Span{i, len(line)})
			return
		default:
			i = o.readFlowScalar(line, i)
		}
	}
}

func (o *outline) endFlowEntry(closesBracket bool) {
	for !o.current.isBracket {
		o.current = o.current.parent
	}
	if closesBracket {
		o.current = o.current.parent
		o.openBrackets--
	}
}

// readFlowScalar reads a key or a value, and returns its end.
func (o *outline) readFlowScalar(line string, start int) int {
	end := flowScalarEnd(line, start)
	span := Span{start, start + len(strings.TrimRight(line[start:end], blanks))}
	if colon := skip(line, end, blanks); isAt(line, colon, ":") && o.current.value == "" {
		o.enter(&entry{indent: o.flowIndent, key: strings.Trim(span.Of(line), quotes)})
		return colon + 1
	}
	if o.current.isBracket {
		o.enter(&entry{indent: o.flowIndent, isItem: true})
	}
	o.addScalar(span)
	return end
}

func flowScalarEnd(line string, start int) int {
	switch {
	case isAt(line, start, quotes):
		return min(closingQuote(line, start)+1, len(line))
	case strings.HasPrefix(line[start:], "{{"):
		return min(until(line, start, "}")+len("}}"), len(line))
	}
	end := until(line, start+1, ",]}:")
	for isAt(line, end, ":") && end+1 < len(line) && !isAt(line, end+1, blanks) {
		end = until(line, end+1, ",]}:")
	}
	return end
}
