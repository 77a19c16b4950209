package outdated

import "slices"

// triedInOrder is how many of the newest are tried before a search gives up on them. One bad release
// is often an accident, and two in a row a change that stays.
const triedInOrder = 2

// Search looks for the first safe one of count candidates, and returns its index, or count if it has found none.
// It asks isSafe at most maxTries times, and never twice for one index.
//
// If the tries suffice it goes in order, and misses nothing. Otherwise it halves its way to the point
// where the candidates stop being safe.
func Search(count, maxTries int, isSafe func(index int) bool) (best int) {
	best = count
	var refused []int
	for tries := range maxTries {
		var untried []int
		for i := range best {
			if !slices.Contains(refused, i) {
				untried = append(untried, i)
			}
		}
		if len(untried) == 0 {
			break
		}
		next := untried[0]
		if tries >= triedInOrder && len(untried) > maxTries-tries {
			oldestRefused := slices.Max(refused)
			next = (oldestRefused + best + 1) / 2
		}
		if next == best {
			break
		}
		if isSafe(next) {
			best = next
			refused = slices.DeleteFunc(refused, func(i int) bool { return i > next })
		} else {
			refused = append(refused, next)
		}
	}
	return best
}
