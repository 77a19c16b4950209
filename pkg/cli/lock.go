package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/fleet"
	"github.com/aicr/aicr/pkg/recipe"
)

// everyPin is what a bare --update stands for. No component can have this name.
const everyPin = "(all)"

func (a *app) lockCommand() *cobra.Command {
	var in input
	var from sourceFlags
	var options bundle.LockOptions
	var update []string
	var check bool
	var fleetFile string
	cmd := &cobra.Command{
		Use:   "lock [--update [COMPONENT]...]",
		Short: "Pin a recipe's charts by digest, and fetch them into the cache",
		Example: `  aicr lock -r recipe.yaml
  aicr lock -r recipe.yaml --update gpu-operator
  aicr lock -r recipe.yaml --check`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && update == nil || check && update != nil {
				return errors.New("components can follow only --update, which --check excludes")
			}
			if cmd.Flags().Changed("update") && len(update) == 0 {
				return errors.New("--update= names no component; to move every pin, leave out the =")
			}
			for _, name := range append(update, args...) {
				if name != everyPin {
					options.Update = append(options.Update, name)
				}
			}
			recipes, mirrors, err := in.recipes(a, cmd, fleetFile)
			if err != nil {
				return err
			}
			options.Sources = from.sources(a)
			options.UpdateAll = update != nil && options.Update == nil
			if len(options.ChartMirrors) == 0 {
				options.ChartMirrors = mirrors
			}
			options.LockFile = cmp.Or(options.LockFile, defaultLockFile)
			a.locked = true
			if check {
				a.summarize("%s is up to date.", options.LockFile)
				return cmp.Or(a.check(bundle.CheckLock(recipes, options)), a.gate())
			}
			locked, d := bundle.Lock(cmd.Context(), recipes, options)
			return a.writeLock(options.LockFile, locked, d)
		},
	}
	in.addRecipeFlags(a, cmd)
	a.addConfigFlag(cmd)
	from.addFlags(cmd)
	stringFlag(cmd, &fleetFile, "fleet", "", "fleet `file`: pin what all its clusters need, in place of one recipe")
	cmd.Flags().BoolVar(&check, "check", false, "fail if the lock is out of date; write and fetch nothing")
	cmd.Flags().BoolVar(&options.KeepUnused, "keep-unused", false, "keep the pins that this recipe does not need, for a lock that several share")
	cmd.Flags().StringSliceVar(&update, "update", nil, "resolve the pins anew: all, or those of each named `component`")
	cmd.Flag("update").NoOptDefVal = everyPin
	return cmd
}

// recipes returns those of a fleet's clusters, with its mirrors, or else the one that the flags name.
func (in *input) recipes(a *app, cmd *cobra.Command, fleetFile string) ([]*recipe.Recipe, []string, error) {
	if fleetFile == "" {
		r, err := in.recipe(a, cmd)
		return []*recipe.Recipe{r}, nil, err
	}
	if slices.ContainsFunc(append(queryFlagNames(), "recipe", "nodes"), cmd.Flags().Changed) {
		return nil, nil, errors.New("--fleet excludes criteria and --recipe")
	}
	clusters, d := fleet.Read(fleetFile)
	catalog, more := recipe.Load(in.layers)
	if err := a.check(append(d, more...)); err != nil {
		return nil, nil, err
	}
	recipes, d := clusters.Recipes(cmd.Context(), catalog, fleet.Options{})
	return recipes, clusters.ChartMirrors(), a.check(d)
}

func (a *app) writeLock(name string, locked *bundle.Locked, d diag.List) error {
	if err := cmp.Or(a.check(d), a.gate()); err != nil {
		return err
	}
	a.summarize("%s has %s; %d changed.", name, count(locked.Pins, "pin"), len(locked.Changes))
	for _, change := range locked.Changes {
		a.summarize("  %s", change)
	}
	a.summarize("Next: commit it, and add --vendor-charts to `aicr bundle` for a bundle that needs no repository.")
	return a.writeFile(name, locked.Text)
}
