package cli_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	yamlnode "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/testkit/need"
)

type explainedLeaf struct {
	Path, File, Layer string
	Value             any
	Line, Column      int
	Dynamic           bool
}

// Other YAML readers than aicr's judge both the bundle and the lines that explain names.
func TestExplainAgreesWithEveryBundledValue(t *testing.T) {
	corpus := need.SharedData(t, "corpus/catalog")
	builtin, _ := filepath.Abs("../../recipes")
	t.Chdir(t.TempDir())
	if err := os.CopyFS("c", os.DirFS(corpus)); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(7, 1))
	overlays := strings.Split(stdoutOf(t, "recipe list CATALOG"), "\n")[1:]
	leaves := 0
	lines := 0
	for i, pick := range random.Perm(len(overlays))[:8] {
		inputs := " CATALOG --offline --allow-partial" + sampleInputs(random, overlays[pick])
		out := fmt.Sprint("b", i)
		stdoutOf(t, "bundle -o "+out+inputs)
		files, _ := filepath.Glob(out + "/*/values.yaml")
		for _, file := range files {
			folder := filepath.Dir(file)
			want := leavesOf(t, folder)
			if len(want) == 0 {
				continue
			}
			line := "explain -t json " + filepath.Base(folder)[len("001-"):] + ":" + inputs
			var got struct{ Values []explainedLeaf }
			if err := json.Unmarshal([]byte(stdoutOf(t, line)), &got); err != nil || len(got.Values) != len(want) {
				t.Fatalf("aicr %s: %d leaves, want %d: %v", line, len(got.Values), len(want), err)
			}
			for _, leaf := range got.Values {
				w, ok := want[leaf.Path]
				if !ok || w.Dynamic != leaf.Dynamic || !reflect.DeepEqual(w.Value, leaf.Value) {
					t.Errorf("aicr %s: got %+v, and the bundle has %+v", line, leaf, w)
				}
				delete(want, leaf.Path)
				leaves++
				if leaf.Line > 0 {
					lines++
				}
				leaf.File = strings.Replace(leaf.File, "builtin:", builtin+"/", 1)
				if !originHolds(t, leaf, inputs) {
					t.Errorf("aicr %s: the origin does not hold %+v", line, leaf)
				}
			}
		}
	}
	t.Logf("%d leaves, %d with a line", leaves, lines)
	if lines < 1000 || lines == leaves {
		t.Error("the sample is too thin")
	}
}

// sampleInputs returns the criteria in a row of `recipe list`, and some value flags.
func sampleInputs(random *rand.Rand, row string) string {
	inputs := ""
	for i, name := range []string{"service", "accelerator", "os", "intent", "platform"} {
		if value := strings.Fields(row)[i+1]; value != "any" {
			inputs += " --" + name + " " + value
		}
	}
	for _, flag := range []string{
		"--set gpu-operator:driver.version=1.2.3", "--set cert-manager:resources=null", `--set nfd:a\.b.c=5`,
		`--set-json gpu-operator:driver={"enabled":false,"env":[{"name":"A"}],"x":{}}`,
		"--dynamic cert-manager:webhook", "--dynamic nfd:not.set", "--storage-class fast", "--nodes 4",
		"--system-node-selector pool=system", "--system-node-toleration system=yes:NoSchedule",
		"--accelerated-node-selector example.com/pool=gpu", "--accelerated-node-toleration gpu:NoSchedule",
	} {
		if random.IntN(2) == 0 && !strings.Contains(inputs, "--service ocp") { // which has other components
			inputs += " " + flag
		}
	}
	return inputs
}

func stdoutOf(t *testing.T, line string) string {
	t.Helper()
	text, ok := strings.CutPrefix(aicr(t, line), "exit 0\n")
	if !ok {
		t.Fatalf("aicr %s:\n%s", line, text)
	}
	text, _, _ = strings.Cut(text, "\nstderr: ")
	return text
}

// leavesOf returns the leaves of a folder's values files, by path.
func leavesOf(t *testing.T, folder string) map[string]explainedLeaf {
	t.Helper()
	leaves := map[string]explainedLeaf{}
	var walk func(keys []string, value any, dynamic bool)
	walk = func(keys []string, value any, dynamic bool) {
		fields, _ := value.(map[string]any)
		if len(keys) > 0 {
			delete(leaves, yml.Keys(keys[:len(keys)-1]...).String()) // a map that --dynamic emptied
		}
		if len(fields) == 0 && len(keys) > 0 {
			leaves[yml.Keys(keys...).String()] = explainedLeaf{Value: value, Dynamic: dynamic}
		}
		for key, child := range fields {
			walk(append(keys, key), child, dynamic)
		}
	}
	for i, name := range []string{"values.yaml", "cluster-values.yaml"} {
		var root any
		if err := yaml.Unmarshal([]byte(readFile(t, filepath.Join(folder, name))), &root); err != nil {
			t.Fatal(err)
		}
		walk(nil, root, i == 1)
	}
	return leaves
}

// originHolds reports whether the leaf's key and value stand at its line or, if it has none,
// whether it names a flag that was given or a rule for one that was not.
func originHolds(t *testing.T, leaf explainedLeaf, inputs string) bool {
	t.Helper()
	flag, absent := strings.CutPrefix(leaf.File, "no ")
	if leaf.Line == 0 {
		return strings.HasPrefix(flag, "--") && strings.Contains(inputs, strings.TrimSuffix(flag, "…")) != absent
	}
	var root yamlnode.Node
	if err := yamlnode.Unmarshal([]byte(readFile(t, leaf.File)), &root); err != nil {
		t.Fatal(err)
	}
	key, node := entryAt(&root, leaf.Line, leaf.Column)
	if node == nil {
		return false
	}
	var value any
	text, err := yamlnode.Marshal(node)
	if err != nil || yaml.Unmarshal(text, &value) != nil {
		return false
	}
	// A rule holds its value under a key of its own.
	hasKey := leaf.Layer == "compatibility rule" || strings.HasSuffix(leaf.Path, yml.Keys(key).String())
	return hasKey && reflect.DeepEqual(value, leaf.Value)
}

// entryAt returns the outermost map entry whose value starts at a line and column.
func entryAt(n *yamlnode.Node, line, column int) (string, *yamlnode.Node) {
	for i, child := range n.Content {
		isValue := n.Kind == yamlnode.MappingNode && i%2 == 1
		if isValue && child.Line == line && child.Column == column {
			return n.Content[i-1].Value, child
		}
		if key, value := entryAt(child, line, column); value != nil {
			return key, value
		}
	}
	return "", nil
}
