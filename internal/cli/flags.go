package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/accrete"
)

// A value is a flag that is vetted as it is parsed, so that a wrong one is
// reported before any work is done.
type value[T comparable] struct {
	target *T
	parse  func(string) (T, error)
	format func(T) string // nil for the usual spelling
}

func (v value[T]) Type() string { return "value" }

func (v value[T]) Set(text string) (err error) {
	*v.target, err = v.parse(text)
	return err
}

func (v value[T]) String() string {
	var unset T
	switch {
	case *v.target == unset:
		return ""
	case v.format != nil:
		return v.format(*v.target)
	}
	return fmt.Sprint(*v.target)
}

func choiceValue[T ~string](target *T, choices ...string) pflag.Value {
	parse := func(text string) (T, error) {
		if !slices.Contains(choices, text) {
			return "", fmt.Errorf("use %s", strings.Join(choices, " or "))
		}
		return T(text), nil
	}
	return offering{value[T]{target: target, parse: parse}, choices}
}

func countValue(target *int, least int) pflag.Value {
	return value[int]{target: target, parse: func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least {
			return 0, fmt.Errorf("use a whole number, at least %d", least)
		}
		return n, nil
	}}
}

func shareValue(target *float64) pflag.Value {
	return value[float64]{target: target, parse: func(text string) (float64, error) {
		if share, err := strconv.ParseFloat(text, 64); err == nil && share > 0 && share < 1 {
			return share, nil
		}
		return 0, errors.New("use a share between 0 and 1, such as 0.9")
	}}
}

func sizeValue(target *int64) pflag.Value {
	return value[int64]{target: target, parse: parseSize, format: spellSize}
}

func parseSize(text string) (int64, error) {
	const most = humanize.PiByte // leaves room for arithmetic
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > most {
		return 0, errors.New("use a size such as 256MiB or 2GiB")
	}
	return int64(size), nil
}

// spellSize is exact, so that different sizes never look alike.
func spellSize(size int64) string {
	switch {
	case size%humanize.GiByte == 0:
		return fmt.Sprintf("%dGiB", size/humanize.GiByte)
	case size%humanize.MiByte == 0:
		return fmt.Sprintf("%dMiB", size/humanize.MiByte)
	}
	return fmt.Sprint(size)
}

func durationValue(target *time.Duration, least time.Duration) pflag.Value {
	return value[time.Duration]{target: target, parse: func(text string) (time.Duration, error) {
		d, err := time.ParseDuration(text)
		if err != nil || d < least {
			return 0, fmt.Errorf("use a time such as 30s or 5m, at least %v", least)
		}
		return d, nil
	}}
}

func delimiterValue(target *rune) pflag.Value {
	return value[rune]{target: target, parse: parseDelimiter, format: strconv.QuoteRune}
}

func parseDelimiter(text string) (rune, error) {
	switch {
	case text == "tab", text == `\t`:
		return '\t', nil
	case text == "space":
		return ' ', nil
	case utf8.RuneCountInString(text) != 1:
		return 0, errors.New("use one character, tab or space")
	}
	return []rune(text)[0], nil
}

func addSeedFlag(flags *pflag.FlagSet, seed *uint64) {
	flags.Var(value[uint64]{target: seed, parse: func(text string) (uint64, error) {
		n, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return 0, errors.New("use a whole number, at least 0")
		}
		return n, nil
	}}, "seed", "seed the random choices with `N` (default 0)")
}

func addJSONFlag(flags *pflag.FlagSet, asJSON *bool) {
	flags.BoolVar(asJSON, "json", false, "print one JSON object instead of text")
}

// addOutputFlag leaves format empty unless it is given.
func addOutputFlag(flags *pflag.FlagSet, format *string) {
	flags.Var(choiceValue(format, formatCSV, formatJSONL), "output-format", "write tables in `FORMAT`: csv (default) or jsonl")
}

func addOutputFileFlag(cmd *cobra.Command, path *string, usage string) {
	cmd.Flags().StringVarP(path, "output", "o", "", usage)
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
}

func addStrictFlag(flags *pflag.FlagSet, strict *bool) {
	flags.BoolVar(strict, "strict", false, "stop at a cell that does not fit its column, rather than count it as missing")
}

// addQueryFlags adds what every command that asks a saved model takes.
func addQueryFlags(cmd *cobra.Command, model *string, q *accrete.Query) {
	flags := cmd.Flags()
	flags.StringVar(model, "model", "", "the `MODEL` file to ask (required)")
	flags.Var(choiceValue(&q.Horizon, string(accrete.Far), string(accrete.Next)), "horizon",
		"`WHEN` the rows come: far (default) from the last one learned, or next after it")
	flags.Var(shareValue(&q.Level), "level", "the `SHARE` that intervals cover (default: the model's)")
	addStrictFlag(flags, &q.Strict)
	cobra.CheckErr(cmd.MarkFlagRequired("model"))
}
