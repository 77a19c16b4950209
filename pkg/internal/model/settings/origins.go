package settings

import (
	"strings"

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
	name := strings.TrimSuffix("--"+flag+" "+argument, " ")
	return diag.Pos{Source: &diag.Source{Name: name, Role: FlagRole}}
}
