package meter

import (
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// price pays for a call, given its arguments. Those of a variadic function end with a list of the rest.
type price func(m *Meter, args []reflect.Value)

// priceOf returns the price of a function of Sprig or Helm, or nil if it only hands values on. One
// that is not named here pays for all that its arguments hold.
func priceOf(function string) price {
	switch strings.TrimPrefix(strings.ToLower(function), "must") {
	case "default", "empty", "coalesce", "all", "any", "ternary", "required", "list", "tuple", "get", "set", "unset",
		"haskey", "dig", "first", "last", "slice", "pick", "pluck", "kindis", "kindof", "typeis", "typeislike",
		"typeof", "include", "tpl":
		return nil
	case "append", "push", "prepend", "rest", "initial", "reverse", "compact", "chunk", "omit", "values":
		return payForItems
	case "concat", "keys":
		return payForItemsOfEach
	case "dict":
		return payForKeys
	case "merge", "mergeoverwrite":
		return payForMerge
	case "uniq", "without":
		return payForComparisons
	case "toyaml", "toyamlpretty", "totoml", "tojson", "toprettyjson", "torawjson", "deepcopy":
		return payForEncoding
	case "fromyaml", "fromyamlarray", "fromtoml", "fromjson", "fromjsonarray":
		return payForDecoding
	case "bcrypt", "htpasswd", "derivepassword", "genca", "genselfsignedcert", "gensignedcert", "genprivatekey":
		return payForKeyGeneration
	}
	return priceOfGrowth(function)
}

// priceOfGrowth knows the functions whose result can be far larger than their arguments.
func priceOfGrowth(function string) price {
	switch strings.TrimPrefix(strings.ToLower(function), "must") {
	case "repeat":
		return payForRepeat
	case "randalphanum", "randalpha", "randascii", "randnumeric", "randbytes":
		return payForRandomText
	case "until", "untilstep", "seq":
		return payForSequence
	case "indent", "nindent":
		return payForIndent
	case "replace":
		return payForReplace
	case "split", "splitlist", "splitn":
		return payForSplit
	case "join":
		return payForJoin
	case "wrapwith":
		return payForWrap
	case "printf":
		return payForFormat
	case "regexmatch", "regexfind", "regexfindall", "regexsplit":
		return payForSearch
	case "regexreplaceall", "regexreplaceallliteral":
		return payForSearchAndReplace
	}
	return payForArguments
}

// times multiplies without overflow. What is negative counts as nothing.
func times(a, b int) int {
	return int(min(float64(max(a, 0))*float64(max(b, 0)), math.MaxInt32))
}

func payForArguments(m *Meter, args []reflect.Value) {
	for _, arg := range args {
		m.spendOnTree(arg, 1)
	}
}

func payForItems(m *Meter, args []reflect.Value) {
	for _, arg := range args {
		m.Spend(itemCount(arg))
	}
}

func payForItemsOfEach(m *Meter, args []reflect.Value) {
	for i := range args[0].Len() {
		m.Spend(itemCount(args[0].Index(i)))
	}
}

// payForKeys pays for every other argument, which dict prints.
func payForKeys(m *Meter, args []reflect.Value) {
	for i := 0; i < args[0].Len(); i += 2 {
		m.spendOnTree(args[0].Index(i), callSteps)
	}
}

// payForMerge pays for each pair, since the target takes on the maps of one source before it meets the next.
func payForMerge(m *Meter, args []reflect.Value) {
	sources := args[1]
	for i := range sources.Len() {
		m.spendOnMerge(args[0], sources.Index(i), 0)
		for earlier := range i {
			m.spendOnMerge(sources.Index(earlier), sources.Index(i), 0)
		}
	}
}

// payForComparisons pays for each item against each of the last argument's.
func payForComparisons(m *Meter, args []reflect.Value) {
	payForArguments(m, args)
	m.Spend(times(itemCount(args[0]), itemCount(args[len(args)-1])) / 4)
}

// Encoders and parsers are many times slower than a copy.
const (
	stepsPerEncodedNode = 12
	parsedBytesPerStep  = 2
)

func payForEncoding(m *Meter, args []reflect.Value) {
	m.Spend(m.spendOnTree(args[0], stepsPerEncodedNode) / 8)
}

func payForDecoding(m *Meter, args []reflect.Value) {
	text := args[0].String()
	m.Spend(len(text) / parsedBytesPerStep)
	if err := yml.CheckAliases(text); err != nil {
		m.stop("%v", err)
	}
}

func payForKeyGeneration(m *Meter, args []reflect.Value) {
	const mostKeys = 100
	payForArguments(m, args)
	m.Spend(maxSteps / mostKeys)
}

func payForRepeat(m *Meter, args []reflect.Value) {
	m.spendOnText(times(int(args[0].Int()), args[1].Len()))
}

func payForRandomText(m *Meter, args []reflect.Value) {
	m.Spend(times(int(args[0].Int()), callSteps))
}

// payForSequence takes the arguments of until (END), untilStep (START END STEP) and seq (END, or
// START END, or START STEP END).
func payForSequence(m *Meter, args []reflect.Value) {
	var numbers []float64
	if args[0].Kind() == reflect.Slice {
		for i := range args[0].Len() {
			numbers = append(numbers, float64(args[0].Index(i).Int()))
		}
		if len(numbers) == 3 {
			numbers[1], numbers[2] = numbers[2], numbers[1]
		}
	} else {
		for _, arg := range args {
			numbers = append(numbers, float64(arg.Int()))
		}
	}
	m.Spend(int(min(callSteps*sequenceLength(numbers), math.MaxInt32)))
}

// sequenceLength takes END, or START END, or START END STEP.
func sequenceLength(numbers []float64) float64 {
	switch len(numbers) {
	case 1:
		return math.Abs(numbers[0])
	case 2:
		return math.Abs(numbers[1] - numbers[0])
	case 3:
		if math.Abs(numbers[1])+math.Abs(numbers[2]) >= math.MaxInt64 {
			return math.Inf(1) // the counter would wrap around before it reached the end
		}
		if numbers[2] != 0 {
			return max((numbers[1]-numbers[0])/numbers[2], 0)
		}
	}
	return 0
}

func payForIndent(m *Meter, args []reflect.Value) {
	lines := strings.Count(args[1].String(), "\n") + 1
	m.spendOnText(times(int(args[0].Int()), lines))
}

func payForReplace(m *Meter, args []reflect.Value) {
	text := args[2].String()
	matches := strings.Count(text, args[0].String())
	m.Spend(matches / callSteps)
	m.spendOnText(len(text) + times(matches, args[1].Len()))
}

func payForSplit(m *Meter, args []reflect.Value) {
	text := args[len(args)-1].String()
	m.spendOnText(len(text))
	m.Spend(times(strings.Count(text, args[0].String()), callSteps))
}

func payForJoin(m *Meter, args []reflect.Value) {
	payForArguments(m, args)
	m.spendOnText(times(args[0].Len(), itemCount(args[1])))
}

func payForWrap(m *Meter, args []reflect.Value) {
	lines := 2 * args[2].Len() / max(int(args[0].Int()), 1)
	m.spendOnText(args[2].Len() + times(lines, args[1].Len()))
}

// payForFormat also pays for padding, and for arguments that the format names more than once.
func payForFormat(m *Meter, args []reflect.Value) {
	const widest = 1_000_000 // fmt refuses more
	format := args[0].String()
	length := m.spendOnTree(args[1], 1)
	total := len(format) + times(length, strings.Count(format, "%["))
	for _, verb := range strings.Split(format, "%")[1:] {
		modifiers := strings.TrimSuffix(verb, strings.TrimLeft(verb, "+-# .*[]0123456789"))
		total += strings.Count(modifiers, "*") * widest
		for digits := range strings.FieldsFuncSeq(modifiers, func(r rune) bool { return r < '0' || r > '9' }) {
			width, _ := strconv.Atoi(digits) // out of range gives the largest number
			total += min(width, widest)
		}
	}
	m.spendOnText(total)
}

// payForSearch pays for compiling a pattern, and for running it over a text.
func payForSearch(m *Meter, args []reflect.Value) {
	pattern := args[0].Len()
	m.Spend(times(pattern, callSteps) + times(pattern+16, args[1].Len())/64)
}

// payForSearchAndReplace counts the matches only where they could make the text too long.
func payForSearchAndReplace(m *Meter, args []reflect.Value) {
	payForSearch(m, args)
	text := args[1].String()
	replacement := args[2].String()
	if times(len(text)+1, len(replacement)) <= maxText {
		return
	}
	pattern, err := regexp.Compile(args[0].String())
	if err != nil {
		return // the function reports it
	}
	matches := len(pattern.FindAllStringIndex(text, maxText/len(replacement)+1))
	m.spendOnText(times(matches, len(replacement)) + times(len(text), strings.Count(replacement, "$")))
}
