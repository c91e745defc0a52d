package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/accrete"
	"example.com/accrete/learners"
)

// paramSection has a flag for each of a kind's parameters. A given one is stored in
// given as text, for the model to vet.
func paramSection(kind *accrete.Kind, params []accrete.Param, given accrete.Params) section {
	s := newSection(fmt.Sprintf("For %s (%s)", kind.Name, kind.Doc))
	for _, p := range params {
		flag := s.VarPF(paramValue{p, given}, flagName(p.Name), "", describeParam(&p))
		if _, ok := p.Default.(bool); ok {
			flag.NoOptDefVal = "true"
		}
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

// checkParams refuses the flags of other learners, and says whose they are.
func checkParams(kind *accrete.Kind, given accrete.Params) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !hasParam(kind, name) {
			owners := slices.DeleteFunc(learners.All(), func(k accrete.Kind) bool { return !hasParam(&k, name) })
			return misuse("--%s is not for the %s learner; leave it out, or make a new model with --learner %s",
				flagName(name), kind.Name, strings.Join(kindNames(owners), " or "))
		}
	}
	return nil
}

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
