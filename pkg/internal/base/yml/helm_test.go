package yml

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	helmyaml "sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

// textGenerator writes YAML in the forms on which readers disagree.
type textGenerator struct {
	*rand.Rand
	// anchors counts the maps of the document that an alias can name.
	anchors int
}

func (g *textGenerator) scalar() string {
	word := pick(g.Rand, strings.Fields(`a é on Off y N true ~ null 0 -0 12 007 08 0x1F 0o17 0b11 1_000 +1 1.10 .5 1.
		1e3 1e999 2097152 9007199254740993 12:30 2001-12-14 v1.2 = a!b`)...)
	return fmt.Sprintf(pick(g.Rand, "%s", "%s", "%s", "'%s'", "! %s", "!!str %s", "&s ! %s", "! &s %s"), word)
}

// keys returns some that differ to Helm, which otherwise picks one by chance.
func (g *textGenerator) keys() []string {
	spellings := [][]string{
		{"a", "'a'", "! a", "!!binary YQ=="}, {"b"}, {"on", "Y", "true"}, {"off", "n"}, {"'on'", "! on", "!!str on"},
		{"1.10", "1.1", "11e-1"}, {"'1.10'"}, {"0x10", "020", "1_6"}, {"1e7", "10000000.0"}, {"3.14159265358979"},
		{"1e99", "1e99"}, {"2001-12-14"}, {"<<"}, {"<<"}, {"<<"},
	}
	var keys []string
	for _, i := range g.Perm(len(spellings))[:1+g.IntN(4)] {
		keys = append(keys, pick(g.Rand, spellings[i]...))
	}
	return keys
}

func (g *textGenerator) entries(depth int) []string {
	var entries []string
	for _, key := range g.keys() {
		var value string
		switch {
		case key == "<<" && g.IntN(2) == 0:
			value = "[" + g.mapping(depth-1) + ", " + g.mapping(depth-1) + "]"
		case key == "<<" || g.IntN(3) == 0:
			value = g.mapping(depth - 1)
		default:
			value = g.scalar()
		}
		entries = append(entries, key+": "+value)
	}
	return entries
}

func (g *textGenerator) mapping(depth int) string {
	if g.anchors > 0 && g.IntN(3) == 0 {
		return fmt.Sprintf("*m%d ", 1+g.IntN(g.anchors))
	}
	body := "a: " + g.scalar()
	if depth > 0 {
		body = strings.Join(g.entries(depth), " , ")
	}
	g.anchors++
	return fmt.Sprintf("&m%d {%s }", g.anchors, body)
}

func (g *textGenerator) document() string {
	g.anchors = 0
	return strings.Join(g.entries(3), pick(g.Rand, "\n", " # ! \n")) + "\n"
}

// valuesToHelm reads a values file as `helm -f` does.
func valuesToHelm(t *testing.T, text string) any {
	t.Helper()
	var merged any = map[string]any{}
	reader := k8syaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for {
		part, err := reader.Read()
		if err != nil {
			return merged
		}
		doc := map[string]any{}
		if err := helmyaml.Unmarshal(part, &doc); err != nil {
			t.Fatalf("Helm cannot read:\n%s\n%v", text, err)
		}
		merged = modelMerge(merged, doc)
	}
}

func TestValuesAndChartOutputMeanWhatHelmReads(t *testing.T) {
	g := &textGenerator{Rand: rand.New(rand.NewPCG(5, 6))}
	for range 400 {
		first := g.document()
		text := first + pick(g.Rand, "---\n", "---\n\ufeff", "--- # next\n\ufeff") + g.document()
		var d diag.List
		values := ParseStoredValues(&diag.Source{Name: "f", Text: text}, &d)
		output := ParseHelmOutput(&diag.Source{Name: "f", Text: first}, &d)
		if d.HasErrors() {
			t.Fatalf("%s\nin:\n%s", d, text)
		}
		want := valuesToHelm(t, text)
		var warnings diag.List
		input := ParseValues(&diag.Source{Name: "f", Text: text}, &warnings)
		if len(warnings) == 0 && !Equal(input, values) {
			t.Fatalf("got %s without a warning, from:\n%s", input, text)
		}
		for name, diff := range map[string]string{
			"values":       cmp.Diff(want, values.ForHelm()),
			"written":      cmp.Diff(want, valuesToHelm(t, string(Encode(values)))),
			"chart output": cmp.Diff(valuesToHelm(t, first), output[0].ForHelm()),
		} {
			if diff != "" {
				t.Fatalf("%s of:\n%s\n%s", name, text, diff)
			}
		}
	}
}

func TestOurDocumentsAreStandardButForTheirValues(t *testing.T) {
	const text = "on: 1\n<<: {on: 2}\nvalues: {on: 3}\nn: 4"
	var d diag.List
	isValues := func(key string) bool { return key == "values" }
	docs := ParseWithValues(&diag.Source{Name: "f", Text: text}, isValues, &d)
	testcatalog.Equal(t, fmt.Sprint(docs), `[{"n":4,"on":1,"values":{"on":3}}]`)
	testcatalog.Expect(t, d, `f:3:10: warning: Helm reads the key on as "true", and aicr keeps it as text`)
}

func TestNumbersAreSentAsHelmSendsThem(t *testing.T) {
	const text = `{"a":[1.0,1e3,2.097152e+06,0.50,9007199254740993]}`
	want, _ := helmyaml.YAMLToJSON([]byte(text))
	testcatalog.Equal(t, string(parse(t, text).SentJSON()), string(want))
	output := ParseHelmOutput(&diag.Source{Text: "a: 2.097152e+06"}, &diag.List{})
	testcatalog.Equal(t, string(Encode(output[0])), "a: 2097152\n")
}

func TestEncodeHiding(t *testing.T) {
	n := parse(t, `{"ref+a": ["ref+b", "c\nref+d\n", "\\ref+", "ref"]}`)
	text := string(EncodeHiding(n, "ref+"))
	if strings.Contains(text, "ref+") || !Equal(n, parse(t, text)) {
		t.Errorf("got:\n%s", text)
	}
}
