package template

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/meter"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const varsName = "Vars"

// VarsRead returns the paths below .Vars that a template names, in any branch. The empty path stands for
// all of them, as where .Vars is passed on whole.
func VarsRead(src *diag.Source) []yml.Path {
	if !strings.Contains(src.Text, varsName) || meter.CheckSource(src.Text) != nil {
		return nil
	}
	trees := map[string]*parse.Tree{}
	parser := parse.New(templateName)
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(src.Text, "", "", trees); err != nil {
		return nil // Render reports it
	}
	var paths []yml.Path
	for _, tree := range trees {
		walk(tree.Root, true, func(node parse.Node, _ bool) {
			if pipeline := pipelineOf(node); pipeline != nil {
				paths = append(paths, varsIn(pipeline)...)
			}
		})
	}
	return paths
}

func varsIn(node parse.Node) []yml.Path {
	switch n := node.(type) {
	case *parse.FieldNode:
		return belowVars(n.Ident)
	case *parse.VariableNode:
		return belowVars(n.Ident)
	case *parse.StringNode: // as in index . "Vars"
		return belowVars([]string{n.Text})
	case *parse.ChainNode:
		return append(varsIn(n.Node), belowVars(n.Field)...)
	case *parse.PipeNode:
		var paths []yml.Path
		for _, command := range n.Cmds {
			paths = append(paths, varsInCommand(command.Args)...)
		}
		return paths
	}
	return nil
}

// varsInCommand also follows the key of `index .Vars "a-b"`, which is how a name with a dash is read.
func varsInCommand(words []parse.Node) []yml.Path {
	var paths []yml.Path
	for i, word := range words {
		found := varsIn(word)
		_, isField := word.(*parse.FieldNode)
		_, isVariable := word.(*parse.VariableNode)
		if key, isLookup := keyLookedUp(words); i == 1 && isLookup && (isField || isVariable) && found != nil {
			found[0] = append(found[0], yml.Key(key))
		}
		paths = append(paths, found...)
	}
	return paths
}

// keyLookedUp returns the literal key of a command that looks one up in its first argument.
func keyLookedUp(words []parse.Node) (string, bool) {
	function, isCall := words[0].(*parse.IdentifierNode)
	if !isCall || len(words) < 3 || !slices.Contains([]string{"index", "get", "hasKey"}, function.Ident) {
		return "", false
	}
	key, isLiteral := words[2].(*parse.StringNode)
	if !isLiteral {
		return "", false
	}
	return key.Text, true
}

// belowVars returns the path that follows Vars in a chain of names, if it is among them.
func belowVars(names []string) []yml.Path {
	i := slices.Index(names, varsName)
	if i < 0 {
		return nil
	}
	return []yml.Path{yml.Keys(names[i+1:]...)}
}

// missingVars returns the variables without a value that could have made the action at pos fail.
func missingVars(pos diag.Pos, context Context, isUnset bool) []string {
	line := pos.SourceLine()
	var onLine, elsewhere []string
	for _, path := range VarsRead(pos.Source) {
		value := context.Vars.Lookup(path)
		switch {
		case len(path) == 0 || value != nil && !value.Is(yml.Null):
		case strings.Contains(line, varsName) && strings.Contains(line, path[0].Key):
			onLine = append(onLine, path.String())
		case isUnset && !strings.Contains(line, "Values"):
			elsewhere = append(elsewhere, path.String())
		}
	}
	if onLine == nil {
		onLine = elsewhere
	}
	return slices.Compact(slices.Sorted(slices.Values(onLine)))
}
