package server

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"example.com/accrete/internal/cluster"
)

// A route that says nothing of scopes is safe from a token for some models: every name in its path
// must be covered, it is refused if it names none, and it is taken to reach all that share a log.

// A reach is which models a route with write access can change or read, besides those in its path.
type reach int

const (
	wholeFamily reach = iota // the leader and all its followers
	leadersLog               // the leader, whose followers were created to learn whatever it does
	noOther
)

var (
	pathParameter = regexp.MustCompile(`\{(\w+)\}`)
	notModels     = []string{"id", "site", "table"}
)

// modelParameters returns the parameters of a path that name models.
func modelParameters(path string) (names []string) {
	for _, found := range pathParameter.FindAllStringSubmatch(path, -1) {
		if !slices.Contains(notModels, found[1]) {
			names = append(names, found[1])
		}
	}
	return names
}

// allows judges a request by its route and path alone, so that its answer shows nothing of what exists.
func (t *Token) allows(r *route, request *http.Request) error {
	switch site := request.PathValue("site"); {
	case r.access == anyToken:
		return nil
	case t.Access == Site:
		own := t.Model == request.PathValue("name") && (site == t.Site || site == "" && request.Method == http.MethodGet)
		if r.access != Site || !own {
			return forbidden("this token can only push and withdraw site %q of model %q, and pull that model",
				t.Site, t.Model)
		}
	case t.Access == Write, r.access == Predict, r.access == t.Access:
	case t.Access == Read:
		return forbidden("this token can only read, and not the audit log or what holds training rows; use a write token")
	default:
		return forbidden("this token can only predict; use a read or write token")
	}
	if t.isScoped() && r.models == nil && !r.filters {
		return t.outOfScope("this route is for the whole server")
	}
	for _, parameter := range r.models {
		if !t.covers(request.PathValue(parameter)) {
			return t.outOfScope("the path names another")
		}
	}
	return nil
}

func (t *Token) outOfScope(why string) error {
	return forbidden("this token is only for %q, and %s; use a token that covers more", t.Model, why)
}

func (t *Token) coversLeader(m *cluster.Model) bool {
	return t.covers(cmp.Or(m.Plan().Follows, m.Name()))
}

// whyNoIDs says why the request's predictions may not be remembered for their labels, if so.
func (c *call) whyNoIDs() string {
	switch {
	case c.token.Access != Write && c.token.Access != Predict:
		return "that needs a write or predict token"
	case !c.token.coversLeader(c.model):
		return "that needs a token which also covers the model that this one follows"
	}
	return ""
}

// hiddenKin returns the models that share a log with this one, if any, and that the token does not cover.
func (t *Token) hiddenKin(m *cluster.Model) []string {
	if !t.isScoped() || m == nil {
		return nil
	}
	return slices.DeleteFunc(m.Family(), t.covers)
}

func (t *Token) checkReach(r *route, m *cluster.Model) error {
	switch {
	case r.access != Write || m == nil:
	case r.reach == leadersLog && !t.coversLeader(m):
		return t.outOfScope("this model shares its rows with the model that it follows")
	case r.reach == wholeFamily && len(t.hiddenKin(m)) > 0:
		return t.outOfScope("the request would reach another that shares this model's rows")
	}
	return nil
}

// mayCreate refuses the settings that reach beyond a token's models.
func (t *Token) mayCreate(b *settings) error {
	if b.Follows != "" && !t.covers(b.Follows) {
		return t.outOfScope("`follows` names another")
	}
	return nil
}

// explain returns a failure as the request's token may see it.
func (c *call) explain(err error) *problem {
	p := *asProblem(err)
	for _, name := range c.token.hiddenKin(c.model) {
		p.Detail = strings.ReplaceAll(p.Detail, fmt.Sprintf("model %q", name), "another model")
	}
	return &p
}

// conceal takes the leaders that the token does not cover out of the statuses anywhere in a reply.
func (t *Token) conceal(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		t.conceal(v.Elem())
	case reflect.Slice, reflect.Array:
		for i := 0; v.Type().Elem().Kind() != reflect.Uint8 && i < v.Len(); i++ {
			t.conceal(v.Index(i))
		}
	case reflect.Struct:
		if v.Type() != reflect.TypeFor[cluster.Status]() {
			for i := range v.NumField() {
				t.conceal(v.Field(i))
			}
		} else if s := v.Addr().Interface().(*cluster.Status); s.Follows != "" && !t.covers(s.Follows) {
			s.Follows, s.Subject = "", ""
		}
	}
}

// models returns those that the request's token covers, in order of name.
func (s *Server) models(c *call) []*cluster.Model {
	return slices.DeleteFunc(s.node.Models(), func(m *cluster.Model) bool { return !c.token.covers(m.Name()) })
}
