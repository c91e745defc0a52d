package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"example.com/accrete"
)

// addParamFlags adds a flag for each parameter of the kinds, which share one where
// they share a name. A given flag is stored in params as text, for the model to vet.
func addParamFlags(flags *pflag.FlagSet, kinds []accrete.Kind, params accrete.Params) {
	added := map[string]*pflag.Flag{}
	for _, kind := range kinds {
		for _, p := range kind.Params {
			usage := kind.Name + ": " + describeParam(&p)
			if flag := added[p.Name]; flag != nil {
				flag.Usage += "\n" + usage
				continue
			}
			added[p.Name] = flags.VarPF(paramValue{p, params}, strings.ReplaceAll(p.Name, "_", "-"), "", usage)
			if _, ok := p.Default.(bool); ok {
				added[p.Name].NoOptDefVal = "true"
			}
		}
	}
}

func describeParam(p *accrete.Param) string {
	switch p.Default {
	case false:
		return p.Doc
	case true:
		return p.Doc + " (on unless given as =false)"
	}
	return p.Describe()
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
	}
	return "N"
}
