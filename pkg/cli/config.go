package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/config"
)

// addConfigFlag lets a config file supply the flags that name a recipe, and those of the given groups.
func (a *app) addConfigFlag(cmd *cobra.Command, groups ...string) {
	var name string
	stringFlag(cmd, &name, "config", "", "AICRConfig `file` that supplies the flags that are not given")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if name == "" {
			return nil
		}
		file, d := config.Read(name)
		if err := a.check(d); err != nil {
			return err
		}
		given := cmd.Flags().Changed
		flags := file.Flags(append(groups, config.CatalogFlags)...)
		if stored := file.Flags(config.RecipeFileFlags); stored != nil && cmd.Flag("recipe") != nil && !slices.ContainsFunc(queryFlagNames(), given) {
			flags = append(flags, stored...)
		} else if !given("recipe") {
			flags = append(flags, file.Flags(config.QueryFlags)...)
		}
		for _, flag := range flags {
			if !given(flag.Name) {
				a.setFromConfig(cmd, flag)
			}
		}
		if a.diagnostics.HasErrors() {
			return errReported
		}
		return nil
	}
}

func (a *app) setFromConfig(cmd *cobra.Command, flag config.Flag) {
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
