package meter

import "reflect"

// concrete returns what an interface or a pointer holds.
func concrete(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	return v
}

// itemCount returns the length of a list or a map, and 0 for anything else.
func itemCount(v reflect.Value) int {
	v = concrete(v)
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return v.Len()
	}
	return 0
}

// spendOnTree pays for a value and all within it, and returns about the length of its text. A value
// that is held twice is paid for twice, as it would be printed twice.
func (m *Meter) spendOnTree(v reflect.Value, stepsPerNode int) (length int) {
	w := treeWalk{meter: m, stepsPerNode: stepsPerNode}
	w.visit(v, 0)
	m.spendOnText(w.length)
	return w.length
}

type treeWalk struct {
	meter                *Meter
	stepsPerNode, length int
}

func (w *treeWalk) visit(v reflect.Value, depth int) {
	w.meter.checkNesting(depth)
	w.meter.Spend(w.stepsPerNode)
	w.length += depth // for its indentation
	v = concrete(v)
	switch v.Kind() {
	case reflect.String:
		w.length += v.Len()
	case reflect.Slice:
		w.visitItems(v, depth)
	case reflect.Map:
		for entry := v.MapRange(); entry.Next(); {
			w.visit(entry.Key(), depth+1)
			w.visit(entry.Value(), depth+1)
		}
	}
}

func (w *treeWalk) visitItems(list reflect.Value, depth int) {
	if list.Type().Elem().Kind() == reflect.Uint8 {
		w.length += list.Len()
		return
	}
	for i := range list.Len() {
		w.visit(list.Index(i), depth+1)
	}
}

// spendOnMerge pays for the entries of source, and for those below where both have a map.
func (m *Meter) spendOnMerge(target, source reflect.Value, depth int) {
	target = concrete(target)
	source = concrete(source)
	if target.Kind() != reflect.Map || source.Kind() != reflect.Map || target.Type().Key() != source.Type().Key() {
		return
	}
	m.checkNesting(depth)
	m.Spend(callSteps * source.Len())
	for entry := source.MapRange(); entry.Next(); {
		m.spendOnMerge(target.MapIndex(entry.Key()), entry.Value(), depth+1)
	}
}

func (m *Meter) checkNesting(depth int) {
	if depth > maxDepth {
		m.stop("a value holds itself, or is nested deeper than the limit of %d levels", maxDepth)
	}
}
