package yml

import (
	"bytes"
	"compress/gzip"
	"flag"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
)

var mutations = flag.Int("mutations", 20_000, "how many mutated documents the two readers are compared on")

const (
	repoRoot  = "../../../.."
	sharedDir = repoRoot + "/../shared"
)

func everydayYAML() []string {
	return []string{
		"", "# c\n", "a", "---\n---\na: 1\n--- # c\n~\n---\n- b",
		"# head\na: 1 # c\nb:\n  c: yes\n\n  # c\n  d:\n  e : ~\nf: http://x#y\n'g': -1.5\n\"h\" : :a\n",
		"a:\n- 1\n-\n- k: v\n  l:\n  - - x\n    - y\n  m:\n    - z\n-\n  n: 1\n- # c\n  o\nb:\n",
		"a: one\n  two  words\n\n  - three # c\nb:\n  x\n  \"y\"\nc:\n- p\n q\n",
		"a: 'it''s \n\n  \\ two'\nb: \"\\x41\\u00e9\\U0001F600\\n\\\"\\N\\_\\0 \\\n  \\ x\t\n \ty\"\nc: ''\n",
		"a: |\n  x\n   y\n\n  \tz\n\nb: |-\n\n  # x\n # c\nc: |+ # c\n  x\n\nd: |2\n    x\ne: |\nf: |+\n\n",
		"- >\n  a\n  b\n\n  c\n   d\n  e\n- >1-\n  a\n- k: >+\n    a\n    \n     \n- >-\n x",
		"a: [1, 'b', [c d, {}], {e: f, \"g\":h},]\nb: {x: [], y: a:b} # c\n",
		"a: [\n  1, # c\n  -2\n]\nb:\n  {\n  k:\n    v,\n  l: \"m\n  n\"\n  }\n",
		"é: ü\nk😀: [é, {ß: \"\u00a0\"}, x]\nñ:\nl:\n- ö: |\n    ä\n",
	}
}

func unusualYAML() []string {
	return []string{
		"a: &x 1\nb: *x\n", "a: !!str 1\n", "<<: {a: 1}\n", "? a\n: b\n", "%YAML 1.1\n---\na\n", "a:\n\tb: 1\n",
		"a: 1\na: 2\n", "a: -.inf\n", "a: \u2028\n", "\ufeffa: 1\n", "a: \xff\n", "a: 1\r\n", "a: b: c\n",
		"a\n...\n", "a: \"\\ud800\"\n", "a: 'b\n---\n'\n", "[a: b]", "{{ a }}", "a:\n  - b\n  c: d\n",
		strings.Repeat("k", 1030) + ": v\n", strings.Repeat("- ", MaxDepth) + "x\n",
		strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1),
	}
}

// compareReaders fails if the fast reader accepts text and differs from the library.
func compareReaders(t *testing.T, text string, p parser) (accepted bool) {
	t.Helper()
	var d diag.List
	p.src = &diag.Source{Name: "f"}
	p.d = &d
	src := p.src
	got, ok := p.fastDocuments(text)
	if len(d) > 0 || p.src != src || p.nodes != 0 {
		t.Fatalf("the fast reader left a trace on %.2000q", text)
	}
	if !ok {
		return false
	}
	if want := p.libraryDocuments(text); len(d) > 0 || !reflect.DeepEqual(got, want) {
		t.Fatalf("the readers differ on %.2000q\n%s", text, d)
	}
	seen := map[*diag.Source]bool{src: true}
	for _, doc := range got {
		own := doc.Pos.Source
		doc.Walk(func(_ Path, n *Node) bool {
			if seen[own] || n.Pos.Source != own || slices.ContainsFunc(n.Fields, func(f Field) bool { return f.Pos.Source != own }) {
				t.Fatalf("a document has no Source of its own in %.2000q", text)
			}
			return true
		})
		seen[own] = true
	}
	return true
}

func TestFastReaderSubset(t *testing.T) {
	for _, text := range append(everydayYAML(), strings.Repeat("- ", MaxDepth-1)+"x\n") {
		if !compareReaders(t, text, parser{}) || !compareReaders(t, text, parser{lines: []int32{4, 4, 9}, firstLine: 2}) {
			t.Errorf("gave up on %q", text)
		}
	}
	for _, text := range append(unusualYAML(), "["+strings.Repeat("a,", MaxNodes)+"]") {
		if compareReaders(t, text, parser{}) {
			t.Errorf("accepted %.80q", text)
		}
	}
	if !compareReaders(t, "a: 1\nb: {c: 1, c: 2}\na: 3\n", parser{lenient: true}) {
		t.Error("gave up on duplicate keys in lenient mode")
	}
}

func FuzzFastReader(f *testing.F) {
	for _, seed := range slices.Concat(everydayYAML(), unusualYAML()) {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, lenient bool) { compareReaders(t, text, parser{lenient: lenient}) })
}

func mutateLines(r *rand.Rand, seeds []string) string {
	some := func() []string { return strings.Split(pick(r, seeds...), "\n") }
	lines := some()
	for range 1 + r.IntN(4) {
		k := r.IntN(len(lines))
		line := lines[k]
		cut := r.IntN(len(line) + 1)
		switch r.IntN(9) {
		case 0:
			lines = slices.Insert(lines, k, pick(r, some()...))
		case 1:
			lines = slices.Insert(lines, k, strings.Repeat(" ", r.IntN(6))+pick(r, "", "# c", "---", "...", "-", "\t", "|", "x"))
		case 2:
			lines[k] = strings.Repeat(" ", r.IntN(6)) + strings.TrimLeft(line, " ")
		case 3:
			lines[k] = line[:cut] + line[min(cut+1+r.IntN(3), len(line)):]
		case 4:
			lines = append(lines[:k], line[:cut])
		case 5:
			lines = lines[k:]
		case 6:
			lines[k] = line[:cut] + pick(r, some()...)
		default:
			lines[k] = line[:cut] + pick(r, " ", "\n", "\n  ", "\t", ":", ": ", "-", "- ", "#", " #", "'", "\"", "\\", ",", "[", "]",
				"{", "}", "|", ">", "+", "1", "?", "&", "*", "!", "%", "<<", "é", "---", "...", ".nan") + line[cut:]
		}
	}
	return strings.Join(lines, "\n")
}

func TestFastReaderOnMutations(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	seeds := everydayYAML()
	accepted := 0
	for i := range *mutations {
		if compareReaders(t, mutateLines(r, seeds), parser{lenient: i%2 == 0}) {
			accepted++
		}
	}
	t.Logf("accepted %d of %d", accepted, *mutations)
	if accepted < *mutations/5 {
		t.Error("too few mutations reach the comparison")
	}
}

// yamlTexts returns the YAML files under dir by name. The gzipped ones hold Helm's output.
func yamlTexts(t testing.TB, dir string) map[string]string {
	t.Helper()
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("%s is not there", dir)
	}
	texts := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		name, zipped := strings.CutSuffix(path, ".gz")
		if ext := filepath.Ext(name); err != nil || !e.Type().IsRegular() || ext != ".yaml" && ext != ".yml" {
			return err
		}
		data, err := os.ReadFile(path)
		if err == nil && zipped {
			var z io.Reader
			z, err = gzip.NewReader(bytes.NewReader(data))
			if err == nil {
				data, err = io.ReadAll(z)
			}
		}
		texts[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

func TestFastReaderOnFiles(t *testing.T) {
	for _, dir := range []string{repoRoot, sharedDir + "/corpus", sharedDir + "/real-manifests"} {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			fast := 0
			valid := 0
			for name, text := range yamlTexts(t, dir) {
				parts := []string{text}
				rendered := strings.HasSuffix(name, ".gz")
				if rendered {
					parts = strings.Split(text, "\n---")
				}
				for _, part := range parts {
					var d diag.List
					if compareReaders(t, part+"\n", parser{lenient: rendered}) {
						fast = fast + 1
						valid = valid + 1
					} else if Parse(&diag.Source{Text: part}, &d); len(d) == 0 {
						valid++
						t.Logf("left to the library: %s", name)
					}
				}
			}
			t.Logf("the fast reader took %d of %d valid texts", fast, valid)
			if fast < valid*9/10 {
				t.Error("that is under nine in ten")
			}
		})
	}
}

func BenchmarkReaders(b *testing.B) {
	for _, dir := range []string{repoRoot + "/recipes", sharedDir + "/corpus/catalog", sharedDir + "/real-manifests"} {
		for _, reader := range []struct {
			name string
			read func(*parser, string) []*Node
		}{{"fast", (*parser).documents}, {"library", (*parser).libraryDocuments}} {
			b.Run(filepath.Base(dir)+"/"+reader.name, func(b *testing.B) {
				var texts []string
				size := 0
				for _, text := range yamlTexts(b, dir) {
					if !strings.Contains(text, "{{-") || strings.HasSuffix(dir, "manifests") { // templates are not YAML yet
						texts = append(texts, text)
						size = size + len(text)
					}
				}
				b.SetBytes(int64(size))
				b.ReportAllocs()
				for b.Loop() {
					for _, text := range texts {
						reader.read(&parser{src: &diag.Source{}, d: new(diag.List), lenient: true}, text)
					}
				}
			})
		}
	}
}
