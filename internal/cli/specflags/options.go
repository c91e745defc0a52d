// Package specflags derives the flags for a new model from accrete.Spec and each accrete.Kind.
package specflags

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"example.com/accrete"
	"example.com/accrete/forecast"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/learners"
)

// Options is what a model is made from, as flags give them.
type Options struct {
	Learner string
	Spec    accrete.Spec

	Sections []cmdline.Section
	Flags    *pflag.FlagSet // those of all the sections
}

// New returns the flags for a new model of one of these kinds.
func New(kinds []accrete.Kind) *Options {
	return bind(kinds, "", accrete.Spec{Params: accrete.Params{}})
}

// Of returns the options that a model was made with.
func Of(learner string, spec accrete.Spec) *Options { return bind(learners.All(), learner, spec) }

func bind(kinds []accrete.Kind, learner string, spec accrete.Spec) *Options {
	r := &Options{Learner: learner, Spec: spec, Flags: cmdline.NewSection("").FlagSet}
	r.Sections = []cmdline.Section{r.commonSection(kinds)}
	for _, kind := range kinds {
		r.Sections = append(r.Sections, ParamSection(&kind, kind.Params, spec.Params))
	}
	for _, s := range r.Sections {
		r.Flags.AddFlagSet(s.FlagSet)
	}
	return r
}

func (r *Options) commonSection(kinds []accrete.Kind) cmdline.Section {
	common := cmdline.NewSection("Settings, which a model keeps for life")
	flags, s := common.FlagSet, &r.Spec
	flags.StringVar(&s.Target, "target", s.Target, "the `COLUMN` to predict")
	names, goals := strings.Join(kindNames(kinds), ", "), strings.Join(allGoals(kinds), ", ")
	flags.StringVar(&r.Learner, "learner", r.Learner, "the algorithm's `NAME`: "+names+" (default: inferred)")
	flags.StringVar((*string)(&s.Goal), "goal", string(s.Goal), "the `GOAL`: "+goals+" (default: inferred)")
	flags.StringVar(&s.Task, "task", s.Task, "the `COLUMN` that names each row's task")
	flags.StringVar(&s.Sequence, "sequence", s.Sequence, "the `COLUMN` that names each row's series or entity")
	flags.StringVar(&s.Time, "time", s.Time, "the `COLUMN` that says when each row happened")
	flags.Var(cmdline.Count(&s.Ahead, 1), "ahead", "learn to forecast from 1 to `N` steps ahead; needs --time")
	flags.StringVar(&s.RowWeight, "row-weight", s.RowWeight, "the `COLUMN` that says how much each row counts")
	AddColumnFlags(flags, s)
	flags.Var(cmdline.Count(&s.Batch, 1), "batch", "update every `N` rows (default: the learner's choice)")
	flags.Var(delayValue{s}, "delay", "each label becomes known this much later: `N` rows, or a time such as 3d")
	flags.StringVar(&s.LabelTime, "label-time", s.LabelTime, "the `COLUMN` that says when each label became known")
	flags.Var(cmdline.Share(&s.Level), "level", "the `SHARE` that intervals cover (default 0.9)")
	flags.Var(cmdline.Size(&s.MaxMemory), "max-memory", "the greatest `SIZE` of the model in memory (default 256MiB)")
	cmdline.AddSeedFlag(flags, &s.Seed)
	cmdline.Offer(flags, "learner", kindNames(kinds)...)
	cmdline.Offer(flags, "goal", allGoals(kinds)...)
	return common
}

// AddColumnFlags adds the flags that override what is inferred of columns.
func AddColumnFlags(flags *pflag.FlagSet, s *accrete.Spec) {
	flags.StringSliceVar(&s.Ignore, "ignore", s.Ignore, "leave out these comma-separated `COLUMNS`")
	flags.StringSliceVar(&s.Categorical, "categorical", s.Categorical, "read these `COLUMNS` as categories")
	flags.StringSliceVar(&s.Numeric, "numeric", s.Numeric, "read these `COLUMNS` as numbers")
	flags.StringSliceVar(&s.Text, "text", s.Text, "read these `COLUMNS` as free text")
	flags.StringVar(&s.Decimal, "decimal", s.Decimal, "the decimal `MARK`: point or comma (default: inferred)")
	flags.StringVar(&s.DateOrder, "date-order", s.DateOrder, "the `ORDER` in dates: dmy or mdy (default: inferred)")
	cmdline.Offer(flags, "decimal", cmdline.DecimalPoint, cmdline.DecimalComma)
	cmdline.Offer(flags, "date-order", "dmy", "mdy")
}

func kindNames(kinds []accrete.Kind) []string {
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	return names
}

// defaultLearner returns the first kind that suits the presence of a target.
func defaultLearner(hasTarget bool) accrete.Kind {
	kinds := learners.All()
	at := slices.IndexFunc(kinds, func(k accrete.Kind) bool {
		return k.HasTarget() == hasTarget && (hasTarget || slices.Contains(k.Goals, accrete.Encode))
	})
	return kinds[max(at, 0)]
}

func allGoals(kinds []accrete.Kind) []string {
	var goals []string
	for _, kind := range kinds {
		for _, goal := range kind.Goals {
			if !slices.Contains(goals, string(goal)) {
				goals = append(goals, string(goal))
			}
		}
	}
	return goals
}

// NewModel returns an untrained model with these options.
func (r *Options) NewModel() (*accrete.Model, error) {
	name := r.Learner
	if !r.Flags.Changed("learner") && r.Spec.Ahead > 0 {
		name = forecast.Kind().Name
	} else if !r.Flags.Changed("learner") {
		name = defaultLearner(r.WantsTarget()).Name
	}
	kind, err := learners.Lookup(name)
	if err != nil {
		return nil, err
	}
	if err := CheckParams(&kind, r.Spec.Params); err != nil {
		return nil, err
	}
	return accrete.New(kind, r.Spec)
}

// IsSilent reports whether the flags leave it open what is to be learned.
func (r *Options) IsSilent() bool {
	return !r.WantsTarget() && r.Learner == "" && r.Spec.Goal == "" && len(r.Spec.Params) == 0
}

// WantsTarget reports whether the flags name a target, or make sense only with one.
func (r *Options) WantsTarget() bool {
	targeted, untargeted := defaultLearner(true), defaultLearner(false)
	for name := range r.Spec.Params {
		if hasParam(&targeted, name) && !hasParam(&untargeted, name) {
			return true
		}
	}
	supervised := r.Spec.Goal != "" && !slices.Contains(untargeted.Goals, r.Spec.Goal)
	return r.Flags.Changed("target") || r.Value("delay") != "" || r.Spec.LabelTime != "" || supervised
}

// CheckAgainst refuses any given flag that contradicts the model at path.
func (r *Options) CheckAgainst(model *accrete.Model, path string) error {
	kind := model.Kind()
	if err := CheckParams(&kind, r.Spec.Params); err != nil {
		return err
	}
	// Parameters are given as text, which only a model can put in its usual form.
	spec := model.Spec()
	maps.Copy(spec.Params, r.Spec.Params)
	resolved, err := accrete.New(kind, spec)
	if err != nil {
		return err
	}
	spec = r.Spec
	spec.Params = resolved.Spec().Params
	given, saved := Of(r.Learner, spec), Of(kind.Name, model.Spec())

	r.Flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Name == "decimal" || flag.Name == "date-order" {
			return // these describe the input, and may differ from run to run
		}
		if want, have := given.Value(flag.Name), saved.Value(flag.Name); flag.Changed && !cell.SameName(want, have) {
			made := "without --" + flag.Name
			if have != "" {
				made = fmt.Sprintf("with --%s %s", flag.Name, phrase.OneLine(have))
			}
			err = cmp.Or(err, cmdline.Misuse("%s was made %s, and a model keeps its settings for life; "+
				"leave out --%s to continue it, or name a new model", path, made, flag.Name))
		}
	})
	return err
}

// Value spells a flag's value so that the order of a list does not matter.
func (r *Options) Value(name string) string {
	v := r.Flags.Lookup(name).Value
	list, ok := v.(pflag.SliceValue)
	if !ok {
		return v.String()
	}
	var names []string
	for _, name := range list.GetSlice() {
		names = append(names, cell.Trim(name))
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(cell.NameKey(a), cell.NameKey(b)) })
	return strings.Join(slices.CompactFunc(names, cell.SameName), ",")
}

// ParamSection has a flag for each of a kind's parameters. A given one is stored in
// given as text, for the model to vet.
func ParamSection(kind *accrete.Kind, params []accrete.Param, given accrete.Params) cmdline.Section {
	s := cmdline.NewSection(fmt.Sprintf("For %s (%s)", kind.Name, kind.Doc))
	for _, p := range params {
		flag := s.VarPF(paramValue{p, given}, flagName(p.Name), "", describeParam(&p))
		if _, ok := p.Default.(bool); ok {
			flag.NoOptDefVal = "true"
		}
		cmdline.Offer(s.FlagSet, flag.Name, p.Choices...)
	}
	return s
}

func flagName(param string) string { return strings.ReplaceAll(param, "_", "-") }

// describeParam words a default as pflag does for other flags.
func describeParam(p *accrete.Param) string {
	text := p.Doc
	if p.Choices != nil {
		text += " [" + strings.Join(p.Choices, "|") + "]"
	}
	switch p.Default {
	case false, "":
		return text
	case true:
		return fmt.Sprintf("%s (on unless --%s=false)", text, flagName(p.Name))
	}
	return fmt.Sprintf("%s (default %#v)", text, p.Default)
}

func hasParam(kind *accrete.Kind, name string) bool {
	return slices.ContainsFunc(kind.Params, func(p accrete.Param) bool { return p.Name == name })
}

// CheckParams refuses the flags of other learners, and says whose they are.
func CheckParams(kind *accrete.Kind, given accrete.Params) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !hasParam(kind, name) {
			owners := slices.DeleteFunc(learners.All(), func(k accrete.Kind) bool { return !hasParam(&k, name) })
			return cmdline.Misuse("--%s is not for the %s learner; leave it out, or make a new model with --learner %s",
				flagName(name), kind.Name, strings.Join(kindNames(owners), " or "))
		}
	}
	return nil
}

// A delayValue is a number of rows or a length of time.
type delayValue struct{ spec *accrete.Spec }

func (v delayValue) Set(text string) error { return frontend.SetDelay(v.spec, text) }

func (v delayValue) String() string {
	if v.spec.Delay == 0 {
		return v.spec.TimeDelay
	}
	return strings.TrimSpace(fmt.Sprint(v.spec.Delay, " ", v.spec.TimeDelay))
}

func (v delayValue) Type() string { return "value" }

type paramValue struct {
	param  accrete.Param
	params accrete.Params
}

func (v paramValue) Set(text string) error {
	v.params[v.param.Name] = text
	return nil
}

func (v paramValue) String() string {
	if given, ok := v.params[v.param.Name]; ok {
		return fmt.Sprint(given)
	}
	return ""
}

func (v paramValue) Type() string {
	switch v.param.Default.(type) {
	case bool:
		return "bool" // help then shows no placeholder
	case string:
		return "VALUE"
	case float64:
		return "NUMBER"
	}
	return "N"
}
