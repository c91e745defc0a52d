package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"unicode"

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

// shortenAll shows the tables' long names by the parts in which they differ from those most like
// them. Any that still look alike are numbered.
func shortenAll(tables map[string]*accrete.Table) shortNames {
	names := shortNames{}
	add := func(texts ...string) {
		for _, text := range texts {
			if !fitsAsItIs(text) {
				names[text] = ""
			}
		}
	}
	for _, t := range tables {
		for j := 0; t != nil && j < len(t.Columns); j++ {
			if c := &t.Columns[j]; c.Name != "detail" { // which holds sentences
				add(c.Name)
				add(c.Text...)
			}
		}
	}
	texts, uses := slices.Sorted(maps.Keys(names)), map[string]int{}
	runes := mapped(texts, func(text string) []rune { return []rune(text) })
	for i, text := range texts {
		short := clipAround(runes[i], max(commonStart(runes, i, i-1), commonStart(runes, i, i+1)))
		if uses[short]++; uses[short] > 1 {
			short += fmt.Sprintf(" (%d)", uses[short])
		}
		names[text] = short
	}
	return names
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

// clipAround keeps a long name's ends, and the words around one place.
func clipAround(runes []rune, place int) string {
	const end, longestWord, middle = longestName / 6, longestName / 5, longestName / 2
	if len(runes) <= longestName || place < middle-longestWord {
		return clip(string(runes), longestName)
	}
	from := place - 2 // so that a name that only adds a word keeps the word before
	for from > place-longestWord && (unicode.IsLetter(runes[from-1]) || unicode.IsDigit(runes[from-1])) {
		from--
	}
	var kept []rune
	for i, r := range runes {
		if i < end || i >= len(runes)-end || i >= from && i < from+middle {
			kept = append(kept, r)
		} else if kept[len(kept)-1] != '…' {
			kept = append(kept, '…')
		}
	}
	return clip(string(kept), longestName)
}
