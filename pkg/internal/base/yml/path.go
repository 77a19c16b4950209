package yml

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Step is one key or list index of a Path.
type Step struct {
	Key string
	// Index is the position in a list, or -1 for a key.
	Index int
}

// Key returns the step into a map.
func Key(key string) Step { return Step{Key: key, Index: -1} }

// Index returns the step into a list.
func Index(i int) Step { return Step{Index: i} }

func (s Step) isKey() bool { return s.Index < 0 }

// Path leads from the root of a tree to a value.
type Path []Step

// Keys returns the path through the given keys.
func Keys(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i] = Key(key)
	}
	return path
}

// ParsePath reads Helm's path syntax: `a.b`, `a\.b` and `l[0].k`.
func ParsePath(s string) (Path, error) {
	var path Path
	for {
		steps, rest, err := cutSegment(s)
		if err != nil {
			return nil, err
		}
		path = append(path, steps...)
		if len(path) > MaxDepth {
			return nil, fmt.Errorf("it is deeper than the limit of %d levels", MaxDepth)
		}
		if rest == "" {
			return path, nil
		}
		if rest[0] != '.' {
			return nil, errors.New("a dot must follow a list index")
		}
		s = rest[1:]
	}
}

// cutSegment reads a key and the list indexes after it.
func cutSegment(s string) (steps Path, rest string, err error) {
	key, rest := cutKey(s)
	if key == "" {
		return nil, "", errors.New("it has an empty key")
	}
	if key != strings.TrimSpace(key) {
		return nil, "", fmt.Errorf("the key %q has a space at its edge", key)
	}
	steps = Path{Key(key)}
	for strings.HasPrefix(rest, "[") {
		digits, after, closed := strings.Cut(rest[1:], "]")
		index, err := strconv.ParseUint(digits, 10, 16)
		if !closed || err != nil {
			return nil, "", errors.New("a list index must be a small number in brackets, as in [0]")
		}
		steps = append(steps, Index(int(index)))
		rest = after
	}
	return steps, rest, nil
}

// cutKey reads up to the first dot or bracket that no backslash escapes.
func cutKey(s string) (key, rest string) {
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '.' || s[i] == '[' {
			return b.String(), s[i:]
		}
		if s[i] == '\\' && i+1 < len(s) {
			i++
		}
		b.WriteByte(s[i])
	}
	return b.String(), ""
}

// String returns the path in the syntax that ParsePath reads.
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		if !step.isKey() {
			b.WriteString("[" + strconv.Itoa(step.Index) + "]")
			continue
		}
		if i > 0 {
			b.WriteByte('.')
		}
		writeEscapedKey(&b, step.Key)
	}
	return b.String()
}

func writeEscapedKey(b *strings.Builder, key string) {
	for _, c := range []byte(key) {
		switch c {
		case '.', '[', '\\', '=':
			b.WriteByte('\\')
		}
		b.WriteByte(c)
	}
}

// MarshalText writes the path as ParsePath reads it.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a path with ParsePath.
func (p *Path) UnmarshalText(text []byte) error {
	path, err := ParsePath(string(text))
	if err != nil {
		return fmt.Errorf("%q is not a path into values: %w", text, err)
	}
	*p = path
	return nil
}

// HasPrefix reports whether p is prefix or lies below it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}
