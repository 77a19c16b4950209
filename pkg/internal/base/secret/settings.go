package secret

import "strings"

// settingScanner finds the values that follow the name of a credential in running text.
type settingScanner struct {
	text    string
	inProse bool
	// previous is the name before the current one.
	previous string
	// property is the text of the last <name> element.
	property string
	// passwordFlag is the short flag that takes a password in the command that this line runs.
	passwordFlag string
}

// inSettings finds NAME=VALUE, NAME: VALUE, --NAME VALUE, <NAME>VALUE and their like.
func inSettings(text string, inProse bool) []Span {
	s := settingScanner{text: text, inProse: inProse}
	var found []Span
	for i := 0; i < len(text); {
		if isAt(text, i, "\n;|&") {
			s.passwordFlag = ""
		}
		name := Span{i, nameEnd(text, i)}
		if name.End == i {
			i++
			continue
		}
		value := s.valueOf(name)
		if isLiteral(value.Of(text)) {
			found = append(found, value)
		}
		s.remember(name.Of(text))
		i = max(name.End, value.End)
	}
	return found
}

func (s *settingScanner) remember(name string) {
	s.previous = name
	switch name {
	case "mysql", "mysqladmin", "mysqldump", "mariadb", "mongo", "mongosh", "sshpass", "login":
		s.passwordFlag = "-p"
	case "redis-cli", "valkey-cli":
		s.passwordFlag = "-a"
	case "ipmitool":
		s.passwordFlag = "-P"
	}
}

// valueOf returns the value that a name gives away as a credential, or the empty span.
func (s *settingScanner) valueOf(name Span) Span {
	word := name.Of(s.text)
	if s.passwordFlag != "" && len(word) > 2 && strings.HasPrefix(word, s.passwordFlag) {
		return s.valueAt(name.Start+2, spaces)
	}
	next := skip(s.text, skip(s.text, name.End, `"'\`), blanks)
	switch {
	case isAt(s.text, next, "=:"):
		return s.assigned(name, next)
	case isAt(s.text, name.Start-1, "<") && isAt(s.text, name.End, ">") && !s.inProse:
		return s.inElement(name)
	case strings.HasSuffix(s.text[:name.Start], "define('") && isAt(s.text, next, ",") && IsName(word):
		return s.valueAt(skip(s.text, next+1, blanks), spaces+")")
	case isAt(s.text, name.End, blanks):
		return s.argumentOf(name, skip(s.text, name.End, blanks))
	}
	return Span{}
}

// inElement returns the text of an XML element that is named like a credential, or by a <name> before it.
func (s *settingScanner) inElement(tag Span) Span {
	word := tag.Of(s.text)
	start := tag.End + 1
	if word == "name" {
		s.property = s.text[start:nameEnd(s.text, start)]
	}
	if IsName(word) || word == "value" && IsName(s.property) {
		return s.valueAt(start, "<\n")
	}
	return Span{}
}

// assigned returns the value after the = or : at sign.
func (s *settingScanner) assigned(name Span, sign int) Span {
	word := name.Of(s.text)
	isVariableValue := strings.EqualFold(word, "value") && isSettingName(s.previous)
	if !isVariableValue && !isSettingName(word) {
		return Span{}
	}
	start := skip(s.text, sign+1, blanks)
	isTight := start == sign+1
	isQuoted := isAt(s.text, start, quotes+`\`)
	isOddValue := isTight && s.text[sign] == '=' && isAt(s.text, start, "|>") // NAME=>x starts no YAML block
	switch {
	case isAt(s.text, start, "{[|>=") && !isOddValue:
		return Span{} // a map, a list, a block or a comparison
	case s.text[sign] == '=' && !isTight && sign == name.End:
		return Span{} // NAME= is empty
	case s.text[sign] == '=', isQuoted && sign > name.End:
		return s.valueAt(start, spaces)
	case isTight && !isQuoted && s.isQualified(name, start):
		return Span{}
	}
	value := s.valueAt(s.afterScheme(start), spaces)
	if s.inProse && !isTight && !looksRandom(value.Of(s.text)) {
		return Span{}
	}
	return value
}

// isQualified tells host/image:tag, scheme://host and component:path=value from a setting.
func (s *settingScanner) isQualified(name Span, value int) bool {
	return isAt(s.text, name.Start-1, "/") || isAt(s.text, value, "/") || isAt(s.text, nameEnd(s.text, value), "=")
}

// afterScheme skips the first word of an Authorization header.
func (s *settingScanner) afterScheme(i int) int {
	if hasAnyPrefix(s.text[i:], "Bearer ", "Basic ", "Token ", "token ") {
		return skip(s.text, nameEnd(s.text, i), blanks)
	}
	return i
}

// argumentOf returns the value at start, which only blanks part from the name.
func (s *settingScanner) argumentOf(name Span, start int) Span {
	word := name.Of(s.text)
	switch {
	case strings.HasPrefix(s.text[start:], "--"), isAt(s.text, start, "|&;<>"):
		return Span{}
	case word == s.passwordFlag, isSecretFlag(word):
		return s.valueAt(skip(s.text, start, "\\"+spaces), spaces)
	case (isUserFlag(word) || word == "auth" && s.previous == "stats") && isAt(s.text, s.userEnd(start), ":"):
		return s.passwordAfter(s.userEnd(start))
	case word == "Bearer" || word == "Basic":
		return s.randomValueAt(start)
	case s.inProse:
		return Span{}
	case isAt(s.text, start, "'") && (isPassword(strings.ToLower(word)) || s.previous == "IDENTIFIED"):
		return s.valueAt(start, spaces)
	case s.isDirective(name, start):
		return s.valueAt(start, spaces)
	case (s.previous == "set" || strings.HasSuffix(s.previous, "_header")) && IsName(word):
		return s.valueAt(s.afterScheme(start), spaces)
	}
	return Span{}
}

func (s *settingScanner) userEnd(start int) int { return nameEnd(s.text, skip(s.text, start, quotes)) }

// passwordAfter returns what follows the colon of USER:PASSWORD, unless it is the number of a group.
func (s *settingScanner) passwordAfter(colon int) Span {
	value := s.valueAt(colon+1, spaces)
	if strings.Trim(value.Of(s.text), digits) == "" {
		return Span{}
	}
	return value
}

func (s *settingScanner) randomValueAt(start int) Span {
	if value := s.valueAt(start, spaces); looksRandom(value.Of(s.text)) {
		return value
	}
	return Span{}
}

// isDirective finds a line of two words, as in a server's configuration or where a colon is missing.
func (s *settingScanner) isDirective(name Span, value int) bool {
	before := name.Start - 1
	for isAt(s.text, before, blanks) {
		before--
	}
	if before >= 0 && s.text[before] != '\n' || !IsName(name.Of(s.text)) {
		return false
	}
	after := skip(s.text, until(s.text, value, spaces), blanks)
	return after == len(s.text) || isAt(s.text, after, "\r\n")
}

// valueAt returns the value at start, inside its quotes or up to one of the terminators.
func (s *settingScanner) valueAt(start int, terminators string) Span {
	rest := s.text[start:]
	switch {
	case isAt(rest, 0, quotes):
		return Span{start + 1, closingQuote(s.text, start)}
	case strings.HasPrefix(rest, `\"`): // in a text that is quoted itself
		return Span{start + 2, until(s.text, start+2, "\\\n")}
	case hasAnyPrefix(rest, "{{", "${"):
		return Span{start, skip(s.text, until(s.text, start, "}\n"), "}")}
	case strings.HasPrefix(rest, "$("):
		return Span{start, skip(s.text, until(s.text, start, ")\n"), ")")}
	}
	end := until(s.text, start, terminators+`"`)
	for end > start && isAt(s.text, end-1, `,;'}]`) {
		end--
	}
	return Span{start, end}
}

// looksRandom tells a password from a word of a sentence, a path or a number.
func looksRandom(word string) bool {
	const shortest = 6
	if len(word) < shortest || strings.ContainsAny(word, "[:") || strings.Trim(word, digits+".") == "" {
		return false
	}
	hasInnerCapital := strings.ContainsAny(word[1:], uppers)
	return strings.ContainsAny(word, digits) && (hasInnerCapital || !strings.ContainsAny(word, "./")) ||
		hasInnerCapital && strings.HasSuffix(word, "=")
}
