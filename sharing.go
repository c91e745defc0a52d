package accrete

import (
	"example.com/accrete/internal/array"
	"example.com/accrete/internal/codec"
)

// A sharing records which sites gave what to a merged model.
type sharing struct {
	sites []contributor
	parts []Part // with no sites listed for a part that all have
}

type contributor struct {
	name string
	rows int64
}

func newSharing(sites []Site, parts []Part) sharing {
	for i := range parts {
		if len(parts[i].Sites) == len(sites) {
			parts[i].Sites = nil
		}
	}
	return sharing{array.Tabulate(len(sites), func(i int) contributor { return contributor{sites[i].Name, sites[i].Rows} }), parts}
}

func (s *sharing) sitesTable() *Table {
	return &Table{Columns: []Column{
		textColumn("site", len(s.sites), func(i int) string { return s.sites[i].name }),
		numberColumn("rows", len(s.sites), func(i int) float64 { return float64(s.sites[i].rows) }),
	}}
}

// partsTable has a row for each site that holds a part, or one with no site if
// they all do.
func (s *sharing) partsTable() *Table {
	var types, names, sites []string
	var holders []float64
	add := func(p *Part, site string, n int) {
		types, names, sites, holders = append(types, p.Type), append(names, p.Name), append(sites, site), append(holders, float64(n))
	}
	for i := range s.parts {
		p := &s.parts[i]
		if len(p.Sites) == 0 {
			add(p, "", len(s.sites))
		}
		for _, site := range p.Sites {
			add(p, s.sites[site].name, len(p.Sites))
		}
	}
	return &Table{Columns: []Column{{Name: "type", Text: types}, {Name: "name", Text: names}, {Name: "sites", Numbers: holders}, {Name: "site", Text: sites}}}
}

func (s *sharing) code(c *codec.Coder) {
	c.Version(1)
	codec.Slice(c, &s.sites, func(site *contributor) {
		c.String(&site.name)
		c.Count(&site.rows)
	})
	codec.Slice(c, &s.parts, func(p *Part) {
		c.String(&p.Type)
		c.String(&p.Name)
		codec.Slice(c, &p.Sites, func(site *int) { c.Index(site, 0, len(s.sites)) })
	})
}
