package diag

// perText holds one result for each file. A *Source cannot be its key, since every document of a file
// has a Source of its own, nor can the text, which takes too long to hash.
type perText[T any] map[string][]textResult[T]

type textResult[T any] struct {
	source *Source
	result T
}

// get returns the result for a source's name and text, and computes it the first time.
func (p perText[T]) get(source *Source, compute func(*Source) T) T {
	for _, known := range p[source.Name] {
		if known.source.Text == source.Text && known.source.Secret == source.Secret {
			return known.result
		}
	}
	result := compute(source)
	p[source.Name] = append(p[source.Name], textResult[T]{source: source, result: result})
	return result
}
