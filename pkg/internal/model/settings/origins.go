package settings

import (
	"maps"

	"github.com/aicr/aicr/pkg/diag"
)

// FlagRole is the Role of a diag.Source that stands for a flag.
const FlagRole = "flag"

// whole is the index under which the place of a setting itself is kept, beside those of its items.
const whole = -1

// Origins holds the places of the settings that a config or fleet file gave, by their flags' names.
// Any other setting was typed as a flag. The zero value holds none.
type Origins struct{ places map[item]diag.Pos }

type item struct {
	flag  string
	index int
}

// Record notes where a file gives a setting, and each of its items if it is a list.
func (o *Origins) Record(flag string, pos diag.Pos, items ...diag.Pos) {
	if o.places == nil {
		o.places = map[item]diag.Pos{}
	}
	o.places[item{flag, whole}] = pos
	for i, itemPos := range items {
		o.places[item{flag, i}] = itemPos
	}
}

// Clone returns a copy that can be added to on its own.
func (o Origins) Clone() Origins { return Origins{places: maps.Clone(o.places)} }

// Prepend notes that typed arguments have been put before the items that a file gives for a flag.
func (o *Origins) Prepend(flag string, typed []string) {
	pos, inFile := o.places[item{flag, whole}]
	if !inFile {
		return
	}
	var items []diag.Pos
	for _, argument := range typed {
		items = append(items, Origins{}.At(flag, argument))
	}
	for i := 0; ; i++ {
		itemPos, found := o.places[item{flag, i}]
		if !found {
			break
		}
		items = append(items, itemPos)
	}
	o.Record(flag, pos, items...)
}

// At returns the line that gives a setting, or else its flag with the argument, which may be empty.
func (o Origins) At(flag, argument string) diag.Pos { return o.ItemAt(flag, whole, argument) }

// ItemAt is At for one item of a list.
func (o Origins) ItemAt(flag string, index int, argument string) diag.Pos {
	if pos, found := o.places[item{flag, index}]; found {
		return pos
	}
	if pos, found := o.places[item{flag, whole}]; found {
		return pos
	}
	name := "--" + flag
	if argument != "" || index != whole {
		name += " " + argument
	}
	return diag.Pos{Source: &diag.Source{Name: name, Role: FlagRole}}
}
