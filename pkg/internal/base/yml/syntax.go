package yml

import (
	"errors"
	"io"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr/aicr/pkg/diag"
)

// syntaxError reports a YAML library error at the line that causes it.
func (p *parser) syntaxError(text string, err error) {
	problem := problemOf(err)
	if strings.Contains(problem, "exceeded max depth") {
		problem = "nested deeper than the limit of 200 levels"
	}
	lines := strings.SplitAfter(text, "\n")
	line := faultyLine(text, lines, err)
	faulty := lines[line-1]
	content := strings.TrimLeft(faulty, " ")
	e := p.d.Errorf(p.pos(line, len(faulty)-len(content)+1), "invalid YAML: %s", problem)
	switch {
	case strings.HasPrefix(content, "\t"):
		e.WithHint("indent with spaces, not tabs")
	case strings.HasPrefix(content, "```"):
		e.WithHint("remove the Markdown fence")
	case strings.ContainsAny(lines[max(line-2, 0)]+content, "\u00a0\u201c\u201d\u2018\u2019"):
		e.WithHint("this line or the one above holds a no-break space or a curly quote; type plain ones")
	case strings.HasPrefix(content, "<<<<<<<"), strings.HasPrefix(content, "======="), strings.HasPrefix(content, ">>>>>>>"):
		e.WithHint("resolve the merge conflict")
	default:
		e.WithHint("check the indentation here and just above, and quote text that holds `: ` or starts with a symbol")
	}
}

// faultyLine returns the first line by which the file fails as it does in full. The library's own
// number is often that of the enclosing block, or missing.
func faultyLine(text string, lines []string, whole error) int {
	ends := make([]int, len(lines))
	for i, offset := 0, 0; i < len(lines); i++ {
		offset += len(lines[i])
		ends[i] = offset
	}
	return 1 + sort.Search(len(lines)-1, func(i int) bool {
		err := firstError(text[:ends[i]])
		return err != nil && err.Error() == whole.Error()
	})
}

func firstError(text string) error {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func problemOf(err error) string {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, rest, ok := strings.Cut(problem, ": "); ok && strings.HasPrefix(problem, "line ") {
		return rest
	}
	return problem
}

// WarnUnspaced warns about each {key:value}, which YAML reads as one key without a value.
func WarnUnspaced(root *Node, d *diag.List) {
	root.Walk(func(_ Path, n *Node) bool {
		for _, f := range n.Fields {
			if f.Value.Kind == Null && f.Value.Text == "" && f.Pos.Line > 0 && strings.Contains(f.Key, ":") && !endsInColon(f) {
				d.Warnf(f.Pos, "%q is read as a key without a value", f.Key).WithHint("put a space after the colon")
			}
		}
		return true
	})
}

// endsInColon tells a null that was meant, as in `system:masters:`, from a key that stands alone.
func endsInColon(f Field) bool {
	_, after, _ := strings.Cut(f.Pos.SourceLine(), f.Key)
	return strings.HasPrefix(strings.TrimLeft(after, `"' `), ":")
}
