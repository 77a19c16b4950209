package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/aicr/aicr/pkg/diag"
)

// stringFlag adds a flag that may be given once. Its default is what value holds.
func stringFlag(cmd *cobra.Command, value *string, name, short, usage string) {
	cmd.Flags().VarP(&singleString{value: value}, name, short, usage)
}

// choiceFlag is stringFlag for one of a few words.
func choiceFlag(cmd *cobra.Command, value *string, name, short, usage string, choices ...string) {
	cmd.Flags().VarP(&singleString{value: value, once: once{choices: choices}}, name, short, usage)
	offerChoices(cmd, name, choices)
}

// positiveFlag adds a number that may be given once. Zero stands for its default.
func positiveFlag(cmd *cobra.Command, value *int, name, usage string) {
	cmd.Flags().Var(&singleInt{value: value, positive: true}, name, usage)
}

// formatFlag adds --format. The first of the formats is the default.
func formatFlag(cmd *cobra.Command, value *string, formats ...string) {
	*value = formats[0]
	choiceFlag(cmd, value, "format", "t", "output format", formats...)
}

// offerChoices lists a flag's values in its help text and for the shell's completion.
func offerChoices(cmd *cobra.Command, name string, choices []string) {
	cmd.Flags().Lookup(name).Usage += ": " + strings.Join(choices, ", ")
	complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(name, complete) // the flag exists
}

// firstGiven returns the first of the named flags that is set, or "".
func firstGiven(cmd *cobra.Command, names []string) string {
	for _, name := range names {
		if cmd.Flags().Changed(name) {
			return name
		}
	}
	return ""
}

// once is the part of a flag that refuses a second value, which would otherwise silently win.
type once struct {
	choices  []string
	nonEmpty bool
	given    bool
}

func (o *once) accept(argument string) error {
	if o.given {
		return errors.New("it is given twice")
	}
	if o.nonEmpty && argument == "" {
		return errors.New("it is empty; give it a value, or leave it out")
	}
	if o.choices != nil && !slices.Contains(o.choices, argument) {
		return fmt.Errorf("choose from: %s", strings.Join(o.choices, ", "))
	}
	o.given = true
	return nil
}

type singleString struct {
	once
	value *string
}

func (s *singleString) String() string { return *s.value }

func (s *singleString) Type() string { return "string" }

func (s *singleString) Set(argument string) error {
	if err := s.accept(argument); err != nil {
		return err
	}
	*s.value = argument
	return nil
}

type singleInt struct {
	once
	value    *int
	positive bool
}

func (s *singleInt) String() string { return strconv.Itoa(*s.value) }

func (s *singleInt) Type() string { return "int" }

func (s *singleInt) Set(argument string) error {
	if err := s.accept(argument); err != nil {
		return err
	}
	n, err := strconv.ParseInt(argument, 10, 32)
	if err != nil {
		return errors.New("it is not a whole number")
	}
	if s.positive && n < 1 {
		return errors.New("it must be 1 or more; leave it out for the default")
	}
	*s.value = int(n)
	return nil
}

// labelsValue collects KEY=VALUE pairs, each key once.
type labelsValue struct{ labels *map[string]string }

func (l *labelsValue) String() string { return "" }

func (l *labelsValue) Type() string { return "stringArray" }

func (l *labelsValue) Set(argument string) error {
	if *l.labels == nil {
		*l.labels = map[string]string{}
	}
	labels := *l.labels
	for pair := range strings.SplitSeq(argument, ",") {
		key, value, isPair := strings.Cut(pair, "=")
		_, isRepeated := labels[key]
		if !isPair || isRepeated {
			return errors.New("write KEY=VALUE, and each key once")
		}
		labels[key] = value
	}
	return nil
}

// explainFlagError words an error of pflag for people.
func explainFlagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		name := invalid.GetFlag().Name
		if reason, ok := errors.AsType[refusal](err); ok {
			return fmt.Errorf("--%s is not supported: %w", name, reason)
		}
		return fmt.Errorf("--%s %s: %w", name, cmp.Or(invalid.GetValue(), `""`), invalid.Unwrap())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if nearest := diag.Nearest(unknown.GetSpecifiedName(), names); nearest != "" {
		return fmt.Errorf("%w; did you mean --%s?", err, nearest)
	}
	return err
}
