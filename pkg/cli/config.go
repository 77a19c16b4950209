package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// addConfigFlag lets a config file supply the flags that name a recipe, and those of the given groups.
func (a *app) addConfigFlag(cmd *cobra.Command, groups ...string) {
	var name string
	nameFlag(cmd, &name, "config", "", "AICRConfig `file` that supplies the flags that are not given")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if name == "" {
			return nil
		}
		file, d := settings.Read(name)
		if err := a.check(d); err != nil {
			return err
		}
		given := cmd.Flags().Changed
		flags := file.Flags(append(groups, settings.CatalogFlags)...)
		if !given("recipe") {
			flags = append(flags, recipeFlags(cmd, file)...)
		}
		flags = slices.DeleteFunc(flags, func(flag settings.Flag) bool { return given(flag.Name) })
		for i, flag := range flags {
			first := flags[slices.IndexFunc(flags[:i+1], func(f settings.Flag) bool { return f.Name == flag.Name })]
			if !given(flag.Name) {
				a.setFromConfig(cmd, flag)
			} else if !slices.EqualFunc(first.Arguments, flag.Arguments, yml.Equal) {
				a.diagnostics.Errorf(flag.Arguments[0].Pos, "two fields stand for --%s here, and they differ", flag.Name).
					WithNote(first.Arguments[0].Pos, "the other is here").WithHint("make them agree, or resolve a recipe file first and name it in input.recipe")
			}
		}
		if a.diagnostics.HasErrors() {
			return errReported
		}
		return nil
	}
}

// recipeFlags returns the config's recipe file or else its criteria, whichever the command is to use.
func recipeFlags(cmd *cobra.Command, file *settings.File) []settings.Flag {
	stored := file.Flags(settings.RecipeFileFlags)
	criteria := file.Flags(settings.QueryFlags)
	describesCluster := slices.ContainsFunc(criteria, func(f settings.Flag) bool { return slices.Contains(criteriaFlagNames(), f.Name) })
	// query asks what recipe would write, and the file may be older than that or not there yet.
	if stored == nil || cmd.Flag("recipe") == nil || slices.ContainsFunc(criteriaFlagNames(), cmd.Flags().Changed) || cmd.Name() == "query" && describesCluster {
		return criteria
	}
	return stored
}

func (a *app) setFromConfig(cmd *cobra.Command, flag settings.Flag) {
	for _, argument := range flag.Arguments {
		text := argument.Text
		if cmd.Flag(flag.Name) != nil && cmd.Flag(flag.Name).Value.Type() == "bool" {
			text = strconv.FormatBool(argument.IsTrue())
		}
		if err := cmd.Flags().Set(flag.Name, text); err != nil {
			a.diagnostics.Errorf(argument.Pos, "%v", suggestFlag(cmd, err))
		}
		a.configured = append(a.configured, configured{"--" + flag.Name + " " + text, argument.Pos})
	}
}

// configured is a flag that a config file gave, and where.
type configured struct {
	flag string
	pos  diag.Pos
}

// relocate moves a position in a flag to the line of the config file that gave the flag.
func (a *app) relocate(pos diag.Pos) diag.Pos {
	name, shortened := strings.CutSuffix(pos.File(), "…")
	for _, c := range a.configured {
		if pos.Line == 0 && (c.flag == name || shortened && strings.HasPrefix(c.flag, name)) {
			return c.pos
		}
	}
	return pos
}
