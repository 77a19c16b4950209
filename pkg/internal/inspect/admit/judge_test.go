package admit_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// TestJudge mutates sound objects, and compares admit's verdict on each with a real API server's. It fails on a
// false alarm, and if more than 2% of the refused objects are missed. The environment can make it a measurement:
//
//	AICR_JUDGE             folders of chart archives and manifests, as in PATH (default testdata/judge)
//	AICR_JUDGE_SEED        the seed (default 1)
//	AICR_JUDGE_COUNT       how many mutants to make as new objects, and as many as updates (default 300)
//	AICR_JUDGE_KINDS       only these kinds, with commas; "custom" stands for custom resources
//	AICR_JUDGE_KUBECONFIG  a test server on loopback, in place of one that the test starts
//	AICR_JUDGE_OUT         a folder for the mutants, which the report names by number
//
// If kubeconform is on PATH, it judges the same objects.
func TestJudge(t *testing.T) {
	j := &judge{t: t, server: connect(t), leftOut: map[string]int{}}
	j.admit = admit.Server{Minor: j.server.minor()}
	j.corpus = readCorpus(t, filepath.SplitList(cmp.Or(os.Getenv("AICR_JUDGE"), "testdata/judge")), j)
	seed := uint64(numberFromEnv(t, "AICR_JUDGE_SEED", 1))
	kinds := j.corpus.rotation(os.Getenv("AICR_JUDGE_KINDS"))
	if len(kinds) == 0 {
		t.Fatal("there is no object to mutate")
	}
	for round := range numberFromEnv(t, "AICR_JUDGE_COUNT", 300) / mutantsPerRound {
		j.play(kinds[round%len(kinds)], round, rand.New(rand.NewPCG(seed, uint64(round))))
	}
	dir := cmp.Or(os.Getenv("AICR_JUDGE_OUT"), t.TempDir())
	j.writeTrials(dir)
	j.report(j.runKubeconform(dir))
}

const mutantsPerRound = 10

// The requests. Helm 3 sends the first, and Helm 4 the second.
const (
	create = "create"
	apply  = "apply"
	update = "update"
	// drop is a create that succeeds, judged by whether a field is lost.
	drop = "drop"
)

func numberFromEnv(t *testing.T, name string, fallback int) int {
	number, err := strconv.Atoi(cmp.Or(os.Getenv(name), strconv.Itoa(fallback)))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return number
}

type judge struct {
	t      *testing.T
	server *testServer
	admit  admit.Server
	corpus *corpus
	trials []trial
	// leftOut counts what got no verdict, by the reason.
	leftOut map[string]int
}

// subject is an object to mutate.
type subject struct {
	kube.Object
	shape *shape
	// crd is the definition of a custom resource.
	crd        *yml.Node
	definition *admit.Definition
}

func (s subject) class() string {
	switch {
	case s.crd != nil:
		return "custom"
	case s.Kind() == crdKind:
		return "CRD"
	}
	return "built-in"
}

// trial is one request, with both verdicts. A verdict is empty if the object is taken.
type trial struct {
	subject        subject
	verb, mutation string
	stored, sent   *yml.Node
	byServer, byUs string
}

// play tries the mutants of one object: first as new objects, and then as its updates.
func (j *judge) play(kind string, round int, random *rand.Rand) {
	id := fmt.Sprintf("%s-%d", j.server.namespace, round)
	m := &mutator{random: random, donors: j.corpus.donors}
	var s subject
	if kind == "custom" {
		var remove func()
		s, remove = j.customSubject(id, m)
		defer remove()
	} else {
		s.Object = j.server.isolate(pick(random, j.corpus.byKind[kind]), id)
		s.shape = j.server.shapeOf(s.Object)
	}
	if s.Node == nil {
		return
	}
	if !j.try(s, create, "none", nil, s.Node) {
		j.leftOut["originals that the server refuses"]++
		return
	}
	// An accepted mutant is often mutated further. So rare fields come in, and each mutant has one new fault at most.
	grown := s.Node
	for range mutantsPerRound {
		mutant, mutation := m.mutate(grown, s.shape, true)
		isCreated := j.try(s, create, mutation, nil, mutant)
		isApplied := j.try(s, apply, mutation, nil, mutant)
		if isCreated && isApplied {
			grown = mutant
		}
	}
	j.playUpdates(s, kube.Object{Node: grown.Set(yml.Keys("metadata", "name"), s.Node.Get("metadata", "name"))}, m)
}

func (j *judge) playUpdates(s subject, grown kube.Object, m *mutator) {
	if !canBeStored(s.Object) {
		j.leftOut["updates of a kind that would disturb the server"] += mutantsPerRound
		return
	}
	next := j.server.store(disarm(grown, j.server.namespace))
	if next == nil {
		next = j.server.store(s.Object)
	}
	if next == nil {
		j.leftOut["updates of an object that cannot be stored"] += mutantsPerRound
		return
	}
	defer j.server.remove(s.Object)
	for range mutantsPerRound {
		mutant, mutation := m.mutate(next, s.shape, false)
		if j.try(s, update, mutation, j.server.read(s.Object), mutant) && m.chance(0.3) {
			next = mutant
		}
	}
}

// customSubject stores a CRD, and returns a resource of it: one of the corpus, or else a generated one.
func (j *judge) customSubject(id string, m *mutator) (s subject, remove func()) {
	original := pick(m.random, j.corpus.byKind[crdKind])
	if len(j.corpus.withResources) > 0 && m.chance(0.5) {
		original = pick(m.random, j.corpus.withResources)
	}
	crd := j.server.isolate(original, id)
	if j.server.store(crd) == nil {
		j.leftOut["CRDs that cannot be stored"]++
		return s, func() {}
	}
	remove = func() { j.server.remove(crd) }
	for attempt := range 20 {
		resource := j.corpus.resourceOf(original, m, attempt > 0)
		_, version, _ := strings.Cut(resource.APIVersion(), "/")
		apiVersion := crd.Node.Get("spec", "group").Str() + "/" + version
		resource = j.server.isolate(kube.Object{Node: resource.Node.With("apiVersion", text(apiVersion))}, id)
		if j.server.dryRun(create, resource, resource.Node).code == http.StatusCreated {
			shape := shapeOfResource(schemaOf(crd.Node, version))
			definition := j.admit.NewDefinition(crd)
			return subject{Object: resource, shape: shape, crd: crd.Node, definition: definition}, remove
		}
	}
	j.leftOut["CRDs for which no sound resource was found"]++
	return s, remove
}

// try records both verdicts, and returns whether the server takes the object.
func (j *judge) try(s subject, verb, mutation string, stored, sent *yml.Node) bool {
	if verb == update {
		if stored == nil {
			j.leftOut["updates of an object that a controller deleted"]++
			return false
		}
		sent = sent.Set(yml.Keys("metadata", "resourceVersion"), stored.Get("metadata", "resourceVersion"))
	}
	answer := j.server.dryRun(verb, s.Object, sent)
	if reason := answer.beyondTheObject(); reason != "" {
		j.leftOut[reason]++
		return false
	}
	tried := trial{subject: s, verb: verb, mutation: mutation, stored: stored, sent: sent, byServer: answer.refusal()}
	tried.byUs = j.ask(tried)
	j.trials = append(j.trials, tried)
	if verb == create && tried.byServer == "" && s.class() == "built-in" {
		j.compareDropped(tried, answer.object())
	}
	return tried.byServer == ""
}

// compareDropped holds the warnings of admit against what the server kept of a new object.
func (j *judge) compareDropped(tried trial, kept *yml.Node) {
	tried.verb = drop
	tried.byUs = ""
	for _, f := range j.admit.Create(kube.Object{Node: tried.sent}) {
		if f.Code == admit.NewerField || f.Code == admit.UnknownField {
			if kept.Lookup(f.Path) == nil {
				tried.byServer = f.Message
			}
			tried.byUs = f.Message
		}
	}
	if lost := lostField(tried.sent.Get("spec"), kept.Get("spec")); lost != "" && tried.byUs == "" {
		tried.byServer = "it drops spec" + lost
	}
	j.trials = append(j.trials, tried)
}

// lostField returns the path of a value in sent, other than a zero, that kept lacks.
func lostField(sent, kept *yml.Node) string {
	for i, item := range sent.List() {
		if lost := lostField(item, kept.Lookup(yml.Path{yml.Index(i)})); lost != "" {
			return "[]" + lost
		}
	}
	for _, entry := range sent.Entries() {
		if lost := lostField(entry.Value, kept.Get(entry.Key)); lost != "" {
			return "." + entry.Key + lost
		}
	}
	if kept == nil && sent != nil && sent.IsScalar() && !sent.IsEmpty() && !sent.IsFalse() && sent.Text != "0" {
		return " = " + sent.String()
	}
	return ""
}

// ask returns the first fault that admit holds to fail the request.
func (j *judge) ask(tried trial) string {
	stored := kube.Object{Node: tried.stored}
	sent := kube.Object{Node: tried.sent}
	var faults []admit.Fault
	definition := tried.subject.definition
	switch {
	case definition != nil && tried.verb == update:
		faults = definition.Update(stored, sent)
	case definition != nil:
		faults = definition.Validate(sent)
	case tried.verb == update:
		faults = j.admit.Update(stored, sent)
	default:
		faults = j.admit.Create(sent)
	}
	helm := 3
	if tried.verb == apply {
		helm = 4
	}
	for _, f := range faults {
		if !f.Tolerated && (f.OnlyHelm == 0 || f.OnlyHelm == helm) {
			return f.Code + ": " + f.Message
		}
	}
	return ""
}

func trialFile(number int, tried trial) string { return fmt.Sprintf("%s/%d.json", tried.verb, number) }

func (j *judge) writeTrials(dir string) {
	for number, tried := range j.trials {
		writeFile(j.t, filepath.Join(dir, trialFile(number, tried)), tried.sent.AppendJSON(nil))
		if tried.stored != nil {
			writeFile(j.t, filepath.Join(dir, "stored", fmt.Sprintf("%d.json", number)), tried.stored.AppendJSON(nil))
		}
	}
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

// score compares one validator with the server.
type score struct{ refused, missed, taken, falseAlarms int }

func (s *score) add(serverRefuses, validatorRefuses bool) {
	switch {
	case serverRefuses && !validatorRefuses:
		s.missed++
	case !serverRefuses && validatorRefuses:
		s.falseAlarms++
	}
	if serverRefuses {
		s.refused++
	} else {
		s.taken++
	}
}

func (s score) String() string {
	return fmt.Sprintf("missed %4d of %5d (%4.1f%%), false alarms %3d of %5d",
		s.missed, s.refused, 100*float64(s.missed)/float64(max(s.refused, 1)), s.falseAlarms, s.taken)
}

// report takes the files that kubeconform refuses, or nil if it did not run.
func (j *judge) report(byKubeconform map[string]bool) {
	var out strings.Builder
	ours := map[string]score{}
	theirs := map[string]score{}
	for number, tried := range j.trials {
		rows := []string{tried.verb + " " + tried.subject.class(), "whole run"}
		if tried.verb == drop {
			rows = []string{"dropped fields"}
		}
		for _, row := range rows {
			addTo(ours, row, tried.byServer != "", tried.byUs != "")
			addTo(theirs, row, tried.byServer != "", byKubeconform[trialFile(number, tried)])
		}
		if (tried.byServer == "") != (tried.byUs == "") {
			label := "MISS"
			if tried.byServer == "" {
				label = "FALSE ALARM"
			}
			fmt.Fprintf(&out, "%s %s %s %s: %.200s\n    %.400s\n", label, tried.subject.class(), tried.subject.Kind(),
				trialFile(number, tried), tried.mutation, strings.ReplaceAll(tried.byServer+tried.byUs, "\n", " "))
		}
	}
	for _, row := range slices.Sorted(maps.Keys(ours)) {
		fmt.Fprintf(&out, "%-16s admit: %s", row, ours[row])
		if byKubeconform != nil {
			fmt.Fprintf(&out, " | kubeconform: %s", theirs[row])
		}
		out.WriteString("\n")
	}
	for _, reason := range slices.Sorted(maps.Keys(j.leftOut)) {
		fmt.Fprintf(&out, "left out: %d %s\n", j.leftOut[reason], reason)
	}
	j.t.Logf("against Kubernetes 1.%d:\n%s", j.admit.Minor, &out)

	total := ours["whole run"]
	if total.refused == 0 || total.taken == 0 || total.falseAlarms > 0 || total.missed*50 > total.refused {
		j.t.Errorf("%s; want at most 2%% missed, and no false alarm", total)
	}
	if dropped := ours["dropped fields"]; dropped.falseAlarms > 0 {
		j.t.Errorf("%d warnings are of a field that the server keeps", dropped.falseAlarms)
	}
}

func addTo(scores map[string]score, row string, serverRefuses, validatorRefuses bool) {
	s := scores[row]
	s.add(serverRefuses, validatorRefuses)
	scores[row] = s
}
