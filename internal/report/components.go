package report

import (
	"math"
	"slices"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/phrase"
)

const (
	mostComponents = 24
	mostPixels     = 1 << 16 // in all the tiles of a view

	narrowestTile, widestTile = 5, 64
)

// commonest keeps the components that cover most rows, in order of id.
func (s *source) commonest(v *View, ids []string, most int) []string {
	sizes := s.sizes()
	ids = cut(v, largestFirst(ids, func(id string) float64 { return sizes[id] }), most,
		plural(s.noun())+", the commonest")
	slices.SortFunc(ids, naturalOrder)
	return ids
}

// sizeColumn says where to find each component's share or number of rows.
func (s *source) sizeColumn() (table, column string) {
	if table = "usage"; s.tables[table] == nil {
		table = "weights"
	}
	if s.records(table, "share") == nil {
		return table, "rows"
	}
	return table, "share"
}

func (s *source) sizes() map[string]float64 {
	sizes := map[string]float64{}
	table, column := s.sizeColumn()
	for _, r := range s.records(table, "component", column) {
		sizes[r.text("component")] = r.number(column)
	}
	return sizes
}

// A componentTable is the columns of inputs in that table, and the rows to show.
type componentTable struct {
	*source
	columns    []accrete.Column
	components []record
}

// componentTable gives nil unless the model's components are points among its inputs.
func (s *source) componentTable() *componentTable {
	components := s.records("components", "component")
	if len(components) == 0 || s.tables["words"] != nil || len(components[0].table.Columns) < 2 {
		return nil
	}
	return &componentTable{s, components[0].table.Columns[1:], components}
}

func (g *componentTable) keep(v *View, most int) {
	all, ids := g.components, g.ids()
	places := placesOf(ids)
	g.components = mapped(g.commonest(v, ids, most), func(id string) record { return all[places[id]] })
}

func (g *componentTable) ids() []string { return mapped(g.components, textOf("component")) }

// values returns a column's number for each component.
func (g *componentTable) values(c *accrete.Column) []float64 {
	return mapped(g.components, func(r record) float64 { return numberAt(c, r.row) })
}

func componentsView(s *source) *View {
	g := s.componentTable()
	if g == nil {
		return nil
	}
	v := &View{ID: "components", Title: capitalised(plural(s.noun())), Wide: true}
	switch pixels, side := tileColumns(g.columns); {
	case side > 0:
		if others := len(g.columns) - len(pixels); others > 0 {
			v.note("Leaves out " + phrase.Counted(others, "column") + " beside the image.")
		}
		g.columns = pixels
		g.keep(v, min(2*mostComponents, mostPixels/len(g.columns)))
		g.addTiles(v, side)
	case s.Goal == accrete.Encode:
		g.keep(v, mostComponents)
		g.addBars(v)
	default:
		g.keep(v, mostComponents)
		g.addProfiles(v)
	}
	return v
}

func (g *componentTable) label(r record) string {
	return capitalised(g.noun()) + " " + r.name("component")
}

// tileColumns finds a square image among the columns, and its side, or else gives 0. Its columns
// differ only in their digits, and are nearly all that there are.
func tileColumns(columns []accrete.Column) (pixels []accrete.Column, side int) {
	const leastShare = 0.9
	stem := func(c accrete.Column) string {
		return strings.Join(strings.FieldsFunc(c.Name, func(r rune) bool { return r >= '0' && r <= '9' }), "0")
	}
	usual := stem(columns[len(columns)/2])
	pixels = slices.DeleteFunc(slices.Clone(columns), func(c accrete.Column) bool { return stem(c) != usual })
	side = int(math.Sqrt(float64(len(pixels))))
	isMost := float64(len(pixels)) >= leastShare*float64(len(columns))
	if !isMost || side*side != len(pixels) || side < narrowestTile || side > widestTile {
		return nil, 0
	}
	return pixels, side
}

func (g *componentTable) addTiles(v *View, side int) {
	v.Guide = "Each is drawn as an image of the columns, row by row, on a scale of its own: " +
		"blue is positive and orange is negative."
	for _, r := range g.components {
		values := mapped(g.columns, func(c accrete.Column) float64 { return numberAt(&c, r.row) })
		low, high := extent(values)
		reach := max(-low, high)
		tile := newImage(side, values, -reach, reach)
		tile.Signed = true
		v.Charts = append(v.Charts, chart{Label: g.label(r), Image: tile})
	}
}

// addBars measures each column by its noise, so that columns in large units do not
// crowd out the rest.
func (g *componentTable) addBars(v *View) {
	v.Guide = "What each feature adds to a row, in the columns' own units. " +
		"A longer bar stands out more from its column's noise."
	noises := g.records("noise", "column", "noise")
	noise := func(j int) float64 {
		if len(noises) == len(g.columns) {
			return noises[j].number("noise")
		}
		return 1
	}
	for _, r := range g.components {
		length := func(j int) float64 { return numberAt(&g.columns[j], r.row) / noise(j) }
		strongest := cut(v, largestFirst(indices(len(g.columns)), length), 6, "columns, each feature's strongest")
		v.Charts = append(v.Charts, chart{Label: g.label(r), Bars: &barChart{Bars: mapped(strongest, func(j int) chartBar {
			c := &g.columns[j]
			return chartBar{Name: g.name(c.Name), Value: number(numberAt(c, r.row)), Length: number(length(j))}
		})}})
	}
}
