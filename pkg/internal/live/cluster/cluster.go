// Package cluster keeps a cluster in step with a bundle of rendered manifests.
//
// What to do is decided by plain functions of what is wanted, what is live, the inventory and the
// options. Those are in steps.go, desired.go and the files named *_rules.go, and need no cluster.
// The methods of session ask the server, and carry the decisions out.
package cluster

import (
	"context"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/live/forecast"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Options say which cluster is meant, and what may be done to it.
type Options struct {
	Kubeconfig         string
	Context            string
	InventoryNamespace string
	DryRun             bool
	Prune              bool
	Adopt              bool
	NoWait             bool
	Timeout            time.Duration
	Progress           func(message string)
	// Predict, if set, is asked before a sync or its dry run, if that would change an applied object.
	Predict forecast.Predictor
}

// The phases in which a run finds an object.
const (
	InSync  = "in-sync"
	Missing = "missing"
	Drifted = "drifted"
	// Foreign is another bundle's, or has no label.
	Foreign = "foreign"
	// Stale has left the bundle and is still there.
	Stale = "stale"
	// Kept has left the bundle and is never pruned.
	Kept   = "kept"
	Failed = "failed"
)

// The phases that say what a sync did to an object.
const (
	Created = "created"
	Updated = "updated"
	Pruned  = "pruned"
)

// Object is what a run found or did.
type Object struct {
	Entry
	Phase string
	// Reason explains Foreign, Kept, an object that is being deleted, and what a diff does not show.
	Reason string
	// Live and Wanted are set for Drifted, with Secrets' values masked.
	Live, Wanted *yml.Node
	// Health is one of the states of package health, or empty. Only Status sets it, for objects that are there.
	Health string
	// HealthMessage says why an object is not simply healthy.
	HealthMessage string
}

// Status compares the cluster with the plan, and changes nothing. The result is nil if it could not.
func Status(ctx context.Context, p plan.Plan, options Options) ([]Object, diag.List) {
	var d diag.List
	options.DryRun = true
	s := newSession(ctx, p, options, &d)
	if s == nil {
		return nil, d
	}
	s.status(ctx)
	return s.results, d
}

// Sync applies the plan step by step. It returns what it did, also when it then failed.
func Sync(ctx context.Context, p plan.Plan, options Options) ([]Object, diag.List) {
	var d diag.List
	s := newSession(ctx, p, options, &d)
	if s == nil {
		return nil, d
	}
	s.sync(ctx)
	return s.results, d
}
