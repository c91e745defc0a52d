package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/accrete"
)

// shortNames gives the form in which to show each of a model's names that cannot be shown as it is.
type shortNames map[string]string

// name fits a user's name on a line, and keeps it apart from the model's other names.
func (n shortNames) name(text string) string { return cmp.Or(n[text], clip(text, longestName)) }

// mention is name for use within a sentence, whose direction it must not disturb.
func (n shortNames) mention(text string) string { return "\u2068" + n.name(text) + "\u2069" }

// mentionSome lists the first few names, and counts the rest.
func (n shortNames) mentionSome(names []string, most int) string {
	return listed(mapped(first(names, most), n.mention), len(names))
}

// shortenAll finds the names in the tables that would look alike if each were clipped alone.
func shortenAll(tables map[string]*accrete.Table) shortNames {
	clipped := map[string]string{}
	add := func(text string) {
		if _, ok := clipped[text]; !ok && !fitsAsItIs(text) {
			clipped[text] = clip(text, longestName)
		}
	}
	for _, t := range tables {
		for j := 0; t != nil && j < len(t.Columns); j++ {
			if c := &t.Columns[j]; c.Name != "detail" { // which holds sentences
				add(c.Name)
				for _, text := range c.Text {
					add(text)
				}
			}
		}
	}
	alike := map[string][]string{}
	for _, text := range slices.Sorted(maps.Keys(clipped)) {
		alike[clipped[text]] = append(alike[clipped[text]], text)
	}
	names := shortNames{}
	for _, texts := range alike {
		if len(texts) > 1 {
			names.tellApart(texts)
		}
	}
	return names
}

// tellApart shows where sorted names differ. Those that still look alike are numbered.
func (n shortNames) tellApart(texts []string) {
	runes := mapped(texts, func(text string) []rune { return []rune(text) })
	uses := map[string]int{}
	for i, text := range texts {
		short := clipAround(runes[i], max(commonStart(runes, i, i-1), commonStart(runes, i, i+1)))
		if uses[short]++; uses[short] > 1 {
			short += fmt.Sprintf(" (%d)", uses[short])
		}
		n[text] = short
	}
}

func commonStart(texts [][]rune, i, j int) (length int) {
	if j < 0 || j >= len(texts) {
		return 0
	}
	for length < min(len(texts[i]), len(texts[j])) && texts[i][length] == texts[j][length] {
		length++
	}
	return length
}

// clipAround keeps a name's ends, and the part around one place.
func clipAround(runes []rune, place int) string {
	const end, before, after = longestName / 5, longestName / 5, longestName * 2 / 5
	if len(runes) <= longestName {
		return clip(string(runes), longestName)
	}
	var kept []rune
	for i, r := range runes {
		if i < end || i >= len(runes)-end+2 || i >= place-before && i < place+after {
			kept = append(kept, r)
		} else if kept[len(kept)-1] != '…' {
			kept = append(kept, '…')
		}
	}
	return clip(string(kept), longestName)
}
