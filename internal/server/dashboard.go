package server

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
)

// addDashboardRoutes adds what the dashboard needs besides the views. Those under /dashboard are
// its own, and may change.
func (s *Server) addDashboardRoutes() {
	handle(s, route{
		id: "learners", at: "GET /v1/learners", tag: "service", access: Read, filters: true,
		summary: "List the learners", doc: "Each comes with its own settings. The defaults are first.",
	}, s.learners)
	handle(s, route{
		id: "dashboard-status", at: "GET /dashboard/{name}/status", access: Read, place: whereverKnown,
	}, s.status)
	handle(s, route{
		id: "dashboard-categories", at: "GET /dashboard/{name}/categories", access: Read, place: whereServed,
	}, s.categories)
}

type learnerList struct {
	Learners []learnerEntry `json:"learners"`
}

type learnerEntry struct {
	Name      string         `json:"name"`
	Doc       string         `json:"doc"`
	Goals     []accrete.Goal `json:"goals"`
	HasTarget bool           `json:"has_target"`
	Forecasts bool           `json:"forecasts"`
	Params    []paramEntry   `json:"params"`
}

type paramEntry struct {
	Name    string   `json:"name"`
	Doc     string   `json:"doc"`
	Default any      `json:"default"`
	Choices []string `json:"choices,omitempty"`
}

func (s *Server) learners(context.Context, *call, *struct{}) (*reply[learnerList], error) {
	var list learnerList
	for _, kind := range s.config.Kinds {
		entry := learnerEntry{kind.Name, kind.Doc, kind.Goals, kind.HasTarget(), kind.Forecasts, []paramEntry{}}
		for _, p := range kind.Params {
			entry.Params = append(entry.Params, paramEntry{p.Name, p.Doc, p.Default, p.Choices})
		}
		list.Learners = append(list.Learners, entry)
	}
	return &reply[learnerList]{list}, nil
}

// A familyStatus has the listings of a model and of those that share its rows. It loads none of them.
type familyStatus struct {
	Model     cluster.Listing   `json:"model"`
	Relatives []cluster.Listing `json:"relatives"`

	// A write token for some models may not reach the others that share these rows.
	CanTeach  bool `json:"can_teach"`
	CanForget bool `json:"can_forget"`
}

func (s *Server) status(ctx context.Context, c *call, _ *Named) (*reply[familyStatus], error) {
	leaderOf := func(m *cluster.Model) string { return cmp.Or(m.Plan().Follows, m.Name()) }
	relatives := slices.DeleteFunc(s.models(c), func(m *cluster.Model) bool {
		return m.Name() == c.model.Name() || leaderOf(m) != leaderOf(c.model)
	})
	listings := s.node.List(ctx, append(relatives, c.model)...)
	reaches := func(r reach) bool {
		return c.token.Access == Write && c.token.checkReach(&route{access: Write, reach: r}, c.model) == nil
	}
	return &reply[familyStatus]{familyStatus{
		Model: listings[len(relatives)], Relatives: listings[:len(relatives)],
		CanTeach: reaches(leadersLog), CanForget: reaches(wholeFamily),
	}}, nil
}

// A column with more categories than the first of these may name people, and so is listed only for
// a token that could download the model. One with more than the second is no set to choose from.
const mostPublicChoices, mostChoices = 30, 1000

type categoryList struct {
	Categories map[string][]string `json:"categories"`
}

func (s *Server) categories(ctx context.Context, c *call, _ *Named) (*reply[categoryList], error) {
	model, err := c.model.Serving(ctx)
	if err != nil {
		return nil, err
	}
	all, most := model.Categories(), mostPublicChoices
	if c.token.Access == Write {
		most = mostChoices
	}
	maps.DeleteFunc(all, func(_ string, names []string) bool { return len(names) > most })
	return &reply[categoryList]{categoryList{all}}, nil
}
