package history

import (
	"slices"

	"example.com/accrete/internal/codec"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// A Sharing records which sites gave what to a merged model.
type Sharing struct {
	sites []contributor
	parts []learner.Part // with no sites listed for a part that all have
}

type contributor struct {
	name string
	rows int64
}

// NewSharing records a merge, and keeps parts.
func NewSharing(sites []learner.Site, parts []learner.Part) Sharing {
	for i := range parts {
		if len(parts[i].Sites) == len(sites) {
			parts[i].Sites = nil
		}
	}
	s := Sharing{parts: parts}
	for _, site := range sites {
		s.sites = append(s.sites, contributor{site.Name, site.Rows})
	}
	return s
}

// KeepOnly drops the parts of a type that are not among the names.
func (s *Sharing) KeepOnly(partType string, names []string) {
	names = slices.Sorted(slices.Values(names))
	s.parts = slices.DeleteFunc(slices.Clone(s.parts), func(p learner.Part) bool {
		_, named := slices.BinarySearch(names, p.Name)
		return p.Type == partType && !named
	})
}

// Tables returns sites and sharing, unless there was no merge. The latter has a row for
// each site that holds a part, or one with no site if they all do.
func (s *Sharing) Tables() map[string]*table.Table {
	if len(s.sites) == 0 {
		return nil
	}
	sites, parts := table.New("site", "rows"), table.New("type", "name", "sites", "site")
	for _, site := range s.sites {
		sites.AddRow(site.name, site.rows)
	}
	for _, p := range s.parts {
		if len(p.Sites) == 0 {
			parts.AddRow(p.Type, p.Name, len(s.sites), "")
		}
		for _, site := range p.Sites {
			parts.AddRow(p.Type, p.Name, len(p.Sites), s.sites[site].name)
		}
	}
	return map[string]*table.Table{"sites": sites, "sharing": parts}
}

// Code encodes or decodes s.
func (s *Sharing) Code(c *codec.Coder) {
	c.Version(1)
	codec.Slice(c, &s.sites, func(site *contributor) {
		c.String(&site.name)
		c.Count(&site.rows)
	})
	codec.Slice(c, &s.parts, func(p *learner.Part) {
		c.String(&p.Type)
		c.String(&p.Name)
		codec.Slice(c, &p.Sites, func(site *int) { c.Index(site, 0, len(s.sites)) })
	})
}
