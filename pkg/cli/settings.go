package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// declaredBy is the annotation that holds the field behind a flag, until the flag has its help text.
const declaredBy = "aicr_declared_by"

// addSettingFlags adds a flag for each setting of the struct that group points to, but for the given
// ones and those that the command has already. A flag's default is what its field holds.
func addSettingFlags(cmd *cobra.Command, group any, except ...string) {
	for _, setting := range settings.Of(group) {
		if cmd.Flags().Lookup(setting.Flag) == nil && !slices.Contains(except, setting.Flag) {
			addSettingFlag(cmd, setting, setting.In(group))
		}
	}
}

// addRenderFlags adds what charts are told of the cluster, for options that have fields of their own for it.
func addRenderFlags(cmd *cobra.Command, kubeVersion *string, apiVersions *[]string) {
	for _, setting := range settings.Of(settings.Options{}) {
		switch setting.Flag {
		case "kube-version":
			addSettingFlag(cmd, setting, kubeVersion)
		case "api-versions":
			addSettingFlag(cmd, setting, apiVersions)
		}
	}
}

func addSettingFlag(cmd *cobra.Command, setting settings.Setting, field any) {
	flags := cmd.Flags()
	name := setting.Flag
	short := setting.Short()
	limits := once{choices: setting.Choices(), nonEmpty: setting.Has(settings.NonEmpty)}
	switch field := field.(type) {
	case *string:
		flags.VarP(&singleString{value: field, once: limits}, name, short, "")
	case *int:
		flags.VarP(&singleInt{value: field, once: limits, positive: setting.Has(settings.Positive)}, name, short, "")
	case *bool:
		flags.BoolVarP(field, name, short, *field, "")
	case *map[string]string:
		flags.VarP(&labelsValue{labels: field}, name, short, "")
	case *[]string:
		if setting.Has(settings.Commas) {
			flags.StringSliceVarP(field, name, short, *field, "")
		} else {
			flags.StringArrayVarP(field, name, short, *field, "")
		}
	default:
		panic(fmt.Sprintf("%s: no flag reads a %T", setting.Field, field))
	}
	flags.Lookup(name).Annotations = map[string][]string{declaredBy: {setting.Field}}
	if limits.choices != nil {
		offerChoices(cmd, name, limits.choices)
	}
	if setting.Has(settings.Folder) {
		_ = cmd.MarkFlagDirname(name) // the flag exists
	}
}

// describeFlagsOnDemand reads the settings' help texts only for help and completion, since they are
// comments that must be parsed.
func describeFlagsOnDemand(root *cobra.Command) {
	printHelp := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		describeFlags(root)
		printHelp(cmd, args)
	})
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		if cmd.Name() == cobra.ShellCompRequestCmd {
			describeFlags(root)
		}
	}
}

// describeFlags gives each setting's flag, in all the commands, its help text.
func describeFlags(root *cobra.Command) { describeFlagsWith(settings.ReadTexts(), root) }

func describeFlagsWith(texts settings.Texts, cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if field, found := flag.Annotations[declaredBy]; found {
			flag.Usage = texts.Help(field[0]) + flag.Usage // which holds the choices, if any
			delete(flag.Annotations, declaredBy)
		}
	})
	for _, sub := range cmd.Commands() {
		describeFlagsWith(texts, sub)
	}
}
