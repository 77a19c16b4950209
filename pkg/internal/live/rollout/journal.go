package rollout

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

const (
	// historyLabel holds the number of the run that a ConfigMap records.
	historyLabel = "bundle.aicr/history"
	runKey       = "run.json"
	maxRuns      = 20
)

// journal is a bundle's history, a ConfigMap for each run. It is safe for concurrent use.
type journal struct {
	client            client.Client
	namespace, bundle string
	// past are the earlier runs, oldest first. They do not change once a run has begun.
	past []*record.Run

	mu      sync.Mutex
	current *record.Run
	// holders has the ConfigMap of each run that is stored.
	holders map[int]*corev1.ConfigMap
}

func (j *journal) load(ctx context.Context) error {
	var list corev1.ConfigMapList
	ours := client.MatchingLabels{kube.OwnerLabel: j.bundle}
	if err := j.client.List(ctx, &list, client.InNamespace(j.namespace), ours); err != nil {
		return err
	}
	j.past = nil
	j.holders = map[int]*corev1.ConfigMap{}
	for _, holder := range list.Items {
		number, _ := strconv.Atoi(holder.Labels[historyLabel])
		if holder.Name != j.nameOf(number) {
			continue
		}
		run, err := record.DecodeRun([]byte(holder.Data[runKey]))
		if err != nil {
			return fmt.Errorf("ConfigMap %s: %w", holder.Name, err)
		}
		j.past = append(j.past, run)
		j.holders[run.Number] = &holder
	}
	slices.SortFunc(j.past, func(a, b *record.Run) int { return cmp.Compare(a.Number, b.Number) })
	return nil
}

func (j *journal) nameOf(number int) string { return fmt.Sprintf("aicr.%s.run.%d", j.bundle, number) }

// last returns the latest of the earlier runs, or an empty one.
func (j *journal) last() *record.Run {
	if len(j.past) == 0 {
		return &record.Run{}
	}
	return j.past[len(j.past)-1]
}

// settleLast works out, from Helm's records, how far the last run has come if it has not recorded that.
func (j *journal) settleLast(ctx context.Context, store *releases.Store) error {
	run := j.last()
	for _, c := range run.Changes {
		if c.Doing == "" {
			continue
		}
		history, err := store.History(ctx, idOf(c))
		if err != nil {
			return err
		}
		settle(c, run.Number, history)
	}
	if run.Status == Running {
		run.Status = Killed
	}
	return nil
}

// prepare names the run that the first write will store.
func (j *journal) prepare(kind string, to int) {
	j.current = &record.Run{Number: j.last().Number + 1, Kind: kind, To: to, Status: Running, Started: now()}
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// hasBegun reports whether the current run is stored.
func (j *journal) hasBegun() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.current != nil && j.holders[j.current.Number] != nil
}

// edit gives access to the current run's change of a release, if it has one.
func (j *journal) edit(id releases.ID, access func(*record.RunChange)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	at := slices.IndexFunc(j.current.Changes, func(c *record.RunChange) bool { return idOf(c) == id })
	if at >= 0 {
		access(j.current.Changes[at])
	}
}

// add puts a change into the current run, unless that has one for the release.
func (j *journal) add(change *record.RunChange) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if changesOf([]*record.Run{j.current}, idOf(change)) == nil {
		j.current.Changes = append(j.current.Changes, change)
	}
}

// noteHandedOver adds an object's UID to the current run.
func (j *journal) noteHandedOver(uid string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.current.HandedOver = append(j.current.HandedOver, uid)
}

// save stores the current run. The first time, it also stores what became of the one before.
func (j *journal) save(ctx context.Context) error {
	if conn.IsLeaseLost(ctx) {
		return context.Cause(ctx) // the history is the next holder's
	}
	ctx = context.WithoutCancel(ctx) // what was done is recorded even after an interrupt
	j.mu.Lock()
	defer j.mu.Unlock()
	isFirst := j.holders[j.current.Number] == nil
	if isFirst && len(j.past) > 0 {
		if err := j.store(ctx, j.last()); err != nil {
			return err
		}
	}
	return j.store(ctx, j.current)
}

// store writes a run if it has changed. A concurrent change is a conflict.
func (j *journal) store(ctx context.Context, run *record.Run) error {
	text := string(record.EncodeRun(*run))
	holder := j.holders[run.Number].DeepCopy()
	var err error
	switch {
	case holder == nil:
		labels := map[string]string{kube.OwnerLabel: j.bundle, historyLabel: strconv.Itoa(run.Number)}
		holder = &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: j.namespace, Name: j.nameOf(run.Number), Labels: labels},
			Data:       map[string]string{runKey: text},
		}
		err = j.client.Create(ctx, holder)
	case holder.Data[runKey] != text:
		holder.Data[runKey] = text
		err = j.client.Update(ctx, holder)
	}
	if err != nil {
		return fmt.Errorf("cannot record run %d in namespace %s: %w", run.Number, j.namespace, err)
	}
	j.holders[run.Number] = holder
	return nil
}

// end stores how the current run ended, and drops the oldest runs with the records that they have saved.
func (j *journal) end(ctx context.Context, status string) error {
	j.current.Status = status
	j.current.Ended = now()
	if err := j.save(ctx); err != nil {
		return err
	}
	if j.current.Kind == KindRollback && status != Succeeded {
		return nil // the next attempt needs the same runs
	}
	for _, run := range j.past[:max(0, len(j.past)+1-maxRuns)] {
		_ = j.client.Delete(context.WithoutCancel(ctx), j.holders[run.Number]) // or else the next run does
	}
	return nil
}

// owner returns the reference that ties an object's life to the current run's record.
func (j *journal) owner() metav1.OwnerReference {
	j.mu.Lock()
	defer j.mu.Unlock()
	holder := j.holders[j.current.Number]
	return metav1.OwnerReference{APIVersion: "v1", Kind: "ConfigMap", Name: holder.Name, UID: holder.UID}
}
