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

// single is a flag that may be given once, so that a second one cannot silently win.
type single struct {
	value   *string
	choices []string
	// needed refuses "", which is what an unset shell variable leaves.
	needed bool
	given  bool
}

func (s *single) String() string { return *s.value }

func (s *single) Type() string { return "string" }

func (s *single) Set(value string) error {
	switch {
	case s.given:
		return errors.New("it is given twice")
	case s.needed && value == "":
		return errors.New("it is empty; give it a value, or leave it out")
	case s.choices != nil && !slices.Contains(s.choices, value):
		return fmt.Errorf("choose from: %s", strings.Join(s.choices, ", "))
	}
	*s.value = value
	s.given = true
	return nil
}

// stringFlag adds a flag that may be given once. Its default is what value holds.
func stringFlag(cmd *cobra.Command, value *string, name, short, usage string) {
	cmd.Flags().VarP(&single{value: value}, name, short, usage)
}

// nameFlag is stringFlag for a name whose absence would change the result without a word.
func nameFlag(cmd *cobra.Command, value *string, name, short, usage string) {
	cmd.Flags().VarP(&single{value: value, needed: true}, name, short, usage)
}

// choiceFlag adds a flag that takes one of a few words.
func choiceFlag(cmd *cobra.Command, value *string, name, short, usage string, choices ...string) {
	cmd.Flags().VarP(&single{value: value, choices: choices}, name, short, usage+": "+strings.Join(choices, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// singleInt is single for a decimal number.
type singleInt struct {
	value *int
	given bool
}

func (s *singleInt) String() string { return strconv.Itoa(*s.value) }

func (s *singleInt) Type() string { return "int" }

func (s *singleInt) Set(value string) error {
	n, err := strconv.ParseInt(value, 10, 32)
	if s.given {
		return errors.New("it is given twice")
	} else if err != nil {
		return errors.New("it is not a whole number")
	}
	*s.value = int(n)
	s.given = true
	return nil
}

// labelsFlag collects KEY=VALUE pairs, each key once.
type labelsFlag struct{ labels *map[string]string }

func (l *labelsFlag) String() string { return "" }

func (l *labelsFlag) Type() string { return "stringArray" }

func (l *labelsFlag) Set(argument string) error {
	for pair := range strings.SplitSeq(argument, ",") {
		key, value, found := strings.Cut(pair, "=")
		if _, twice := (*l.labels)[key]; !found || twice {
			return errors.New("write KEY=VALUE, and each key once")
		}
		if *l.labels == nil {
			*l.labels = map[string]string{}
		}
		(*l.labels)[key] = value
	}
	return nil
}

// refused is a flag of NVIDIA AICR that has no meaning here. Giving it says why.
type refused string

func (r refused) String() string { return "" }

func (r refused) Type() string { return "string" }

// Set accepts --flag=false, which asks for nothing.
func (r refused) Set(value string) error {
	if value == "false" {
		return nil
	}
	return r
}

func (r refused) Error() string { return string(r) }

const (
	noSigning   refused = "aicr does not sign or check signatures; use cosign on checksums.txt"
	noReadiness refused = "aicr has no readiness hooks; deploy.sh waits for each release"
	noConfigMap refused = "aicr reads no cm:// input, so this command needs no cluster"
)

// refuseFlags adds hidden flags, as "name" or "name,short", that fail with the reason.
func refuseFlags(cmd *cobra.Command, reason refused, names ...string) {
	for _, name := range names {
		name, short, _ := strings.Cut(name, ",")
		flag := cmd.Flags().VarPF(reason, name, short, "")
		flag.Hidden = true
		flag.NoOptDefVal = "true"
	}
}

// suggestFlag words a flag error for people.
func suggestFlag(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if reason, ok := errors.AsType[refused](err); ok {
			return fmt.Errorf("--%s is not supported: %w", invalid.GetFlag().Name, reason)
		}
		return fmt.Errorf("--%s %s: %w", invalid.GetFlag().Name, cmp.Or(invalid.GetValue(), `""`), invalid.Unwrap())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if near := diag.Nearest(unknown.GetSpecifiedName(), names); near != "" {
			return fmt.Errorf("%w; did you mean --%s?", err, near)
		}
	}
	return err
}

func (a *app) envBool(name string) bool {
	on, _ := strconv.ParseBool(a.Getenv(name)) // anything else is off
	return on
}
