package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// addConfigFlag lets a config file supply the flags that name a catalog and a recipe, and those that
// the given structs declare.
func (a *app) addConfigFlag(cmd *cobra.Command, groups ...any) {
	var path string
	cmd.Flags().Var(&singleString{value: &path, once: once{nonEmpty: true}}, "config",
		"AICRConfig `file` that supplies the flags that are not given")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if path == "" {
			return nil
		}
		return a.applyConfig(cmd, path, groups)
	}
}

// applyConfig sets each flag that the config gives and the command line does not.
func (a *app) applyConfig(cmd *cobra.Command, path string, groups []any) error {
	config, d := bundle.ReadConfig(path)
	if err := a.check(d); err != nil {
		return err
	}
	a.config = config
	flags := slices.Concat(config.Flags(groups...), config.Flags(settings.Layers{}), recipeFlagsOf(config, cmd))
	flags = slices.DeleteFunc(flags, func(flag settings.Flag) bool { return cmd.Flags().Changed(flag.Name) })

	// --nodes has a field in the section of each command.
	applied := map[string]settings.Flag{}
	for _, flag := range flags {
		first, isRepeated := applied[flag.Name]
		if !isRepeated {
			applied[flag.Name] = flag
			a.setFromConfig(cmd, flag)
		} else if !flag.Agrees(first) {
			a.diagnostics.Errorf(flag.Pos(), "two fields stand for --%s here, and they differ", flag.Name).
				WithNote(first.Pos(), "the other is here").
				WithHint("make them agree, or resolve a recipe file first and name it in input.recipe")
		}
	}
	if a.diagnostics.HasErrors() {
		return errReported
	}
	return nil
}

// recipeFlagsOf returns the config's recipe file or else its criteria, whichever the command is to use.
func recipeFlagsOf(config *bundle.Config, cmd *cobra.Command) []settings.Flag {
	if cmd.Flags().Changed("recipe") {
		return nil
	}
	file := config.Flags(settings.RecipeFile{})
	query := config.Flags(settings.Query{})
	takesFile := cmd.Flag("recipe") != nil
	if file == nil || !takesFile || firstGiven(cmd, criteriaFlagNames()) != "" {
		return query
	}
	// aicr query asks what aicr recipe would write, and the file may be older than that or not there yet.
	isCriterion := func(flag settings.Flag) bool { return slices.Contains(criteriaFlagNames(), flag.Name) }
	if cmd.Name() == "query" && slices.ContainsFunc(query, isCriterion) {
		return query
	}
	return file
}

func (a *app) setFromConfig(cmd *cobra.Command, flag settings.Flag) {
	for _, argument := range flag.Arguments {
		if err := cmd.Flags().Set(flag.Name, argument.Text); err != nil {
			a.diagnostics.Errorf(argument.Pos, "%v", explainFlagError(cmd, err))
		}
	}
	flag.RecordIn(&a.origins)
}
