package releases

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/health"
)

// comparison works out the State of one release. What else it holds is large, and is dropped with it.
type comparison struct {
	*observer
	State
	values values
	// record and installed are the latest revision and its objects.
	record    *record
	installed []kube.Object
	chart     *helm.Chart
	found     []difference
}

func (c *comparison) parse(stream string) ([]kube.Object, error) {
	return parseObjects(stream, c.Namespace, c.server.RESTMapper())
}

// run fills in the State. latest is the number of the last revision, or 0.
func (c *comparison) run(ctx context.Context, latest int) error {
	if err := c.load(ctx, latest); err != nil {
		return err
	}
	var err error
	switch c.Phase {
	case Foreign:
		return nil
	case Stale:
		c.hideOldValues(c.record.Config)
		if c.options.Diff {
			err = c.previewPruning(ctx)
		}
	default:
		err = c.compare(ctx)
	}
	if c.options.Health && c.Phase != Missing && c.Phase != Stale {
		c.Health = c.lookAtHealth(ctx)
	}
	return err
}

// load reads the latest revision, and settles the phases that its labels alone decide.
func (c *comparison) load(ctx context.Context, latest int) error {
	var err error
	if latest > 0 {
		c.Stored, c.record, err = c.store.fetch(ctx, c.ID, latest)
		if err != nil {
			return err
		}
	}
	if c.Stored == nil && c.Phase == Stale {
		return errors.New("it was removed just now")
	}
	if c.Stored == nil {
		c.Phase = Missing
		return nil
	}
	if c.Stored.Status == StatusUninstalled && c.Phase != Stale {
		c.Phase = Missing
		c.Reason = "it was uninstalled, and its history kept"
		return nil
	}
	c.Pending = c.Stored.IsPending()
	c.Unlabelled = c.Stored.Bundle() == ""
	if c.Unlabelled {
		c.Reason = "it has no bundle label"
	} else if c.Stored.Bundle() != c.bundle.Plan.Name {
		c.Reason = "it belongs to bundle " + c.Stored.Bundle()
	}
	if c.Reason != "" && (!c.Unlabelled || !c.options.Adopt) {
		c.Phase = Foreign
		return nil
	}
	c.installed, err = c.parse(c.record.Manifest)
	if err != nil {
		c.addReason(err.Error())
	}
	c.secrets.addSecrets(c.installed)
	return nil
}

// hideOldValues adds the secrets among a revision's values. The release's own name is none, wherever it was set.
func (c *comparison) hideOldValues(config map[string]any) {
	var old secrets
	old.addOldValues(config, c.values)
	c.secrets = append(c.secrets, slices.DeleteFunc(old, func(text string) bool { return text == c.Name })...)
}

func (c *comparison) compare(ctx context.Context) error {
	c.values = c.readValues(ctx, c.Release)
	c.Unread = c.values.unread
	c.secrets.addReferenced(c.values.referenced)
	if c.Phase != Missing {
		c.hideOldValues(c.record.Config)
		if err := c.compareRecord(); err != nil {
			return err
		}
	}
	for _, unread := range c.Unread {
		c.addReason(unread.Problem)
	}
	if c.Phase != Missing && c.Reason == "" {
		if err := c.compareLive(ctx); err != nil || c.Phase != Changed {
			return err
		}
	}
	if !c.options.Diff || len(c.Unread) > 0 {
		return nil
	}
	var err error
	c.found, err = c.preview(ctx)
	return err
}

// compareRecord adds a reason for each difference between the bundle and what Helm has stored.
func (c *comparison) compareRecord() error {
	c.addReason(statusChange(c.Stored))
	if c.record.Chart.Metadata.Annotations[HandedOverAnnotation] != "" {
		c.addReason("it has handed objects over to another release")
	}
	change, err := c.chartChange()
	c.addReason(change)
	if len(c.Unread) == 0 {
		change := valuesChange(c.values.all, c.record.Config)
		if change != "" && len(c.Release.EncryptedManifests()) > 0 {
			change = "encrypted Secrets"
		}
		c.addReason(change)
	}
	c.addReason(needsChange(c.Release, c.Stored))
	return err
}

// compareLive settles the phase of a release whose record is as the bundle wants it.
func (c *comparison) compareLive(ctx context.Context) error {
	namespaces, err := c.namespaceDifferences(ctx)
	if err != nil {
		return err
	}
	crds, err := c.crdDifferences(ctx)
	if err != nil {
		return err
	}
	// Those are the script's to apply, so they make the release changed.
	if names := c.keepRepairable(slices.Concat(namespaces, crds)); len(names) > 0 {
		c.addReason("not as declared: " + listed(names))
		return nil
	}
	drifted, err := differences(c.installed, func(o kube.Object) (difference, error) {
		return c.server.drift(ctx, o, c.ID)
	})
	if err != nil {
		return err
	}
	c.Phase = InSync
	names := c.keepRepairable(drifted)
	if len(names) == 0 {
		return nil
	}
	c.Phase = Drifted
	c.addReason("edited or deleted in the cluster: " + listed(names))
	if c.options.Diff {
		hooks, _ := c.parse(c.record.hookText()) // those that can be read
		c.found = append(c.found, hooksThatRun(hooks, false)...)
	}
	return nil
}

// keepRepairable keeps the differences that a sync can undo, and returns their names. The others are set
// apart, or every sync would make a revision.
func (c *comparison) keepRepairable(found []difference) (names []string) {
	f := c.secrets.finder()
	for _, d := range found {
		name := d.id.Kind + "/" + f.maskName(d.id.Name)
		if d.action == Refused {
			c.Unrepairable = append(c.Unrepairable, name+" differs, and a sync cannot put it back: "+c.Mask(d.reason))
			continue
		}
		c.found = append(c.found, d)
		names = append(names, name)
	}
	return names
}

// result returns the State, with every secret masked.
func (c *comparison) result() State {
	state := c.State
	f := c.secrets.finder()
	for _, d := range c.found {
		o := Object{ID: d.id, Action: d.action, Reason: d.reason, lacks: d.lacks, heldBy: d.heldBy}
		o.Name = f.maskName(o.Name)
		if d.quotesServer {
			o.Reason = c.Mask(d.reason)
		}
		if d.live != nil {
			o.Live, o.Wanted = f.maskObjects(d.id, conn.ForDisplay(d.live), conn.ForDisplay(d.after))
		}
		if apis := d.wanted.Defines(); len(apis) > 0 && (d.action == Created || d.action == Updated) {
			o.defines = schema.GroupKind{Group: kube.Group(apis[0].APIVersion), Kind: apis[0].Kind}
		}
		state.Objects = append(state.Objects, o)
	}
	for i, report := range state.Health {
		state.Health[i].ID.Name = f.maskName(report.ID.Name)
		state.Health[i].Message = c.Mask(report.Message)
	}
	return state
}

// lookAtHealth does not miss an object that the cluster itself removes once it is done.
func (c *comparison) lookAtHealth(ctx context.Context) []health.Report {
	mayGo := idsOf(slices.DeleteFunc(slices.Clone(c.installed), func(o kube.Object) bool { return !mayBeGone(o) }))
	reports := slices.DeleteFunc(c.checker.Look(ctx, idsOf(c.installed)), func(report health.Report) bool {
		return report.State == health.Absent && slices.Contains(mayGo, report.ID)
	})
	return append(reports, c.checker.LookGates(ctx, c.Release.WaitFor)...)
}
